//! Users' text stays text: in a terminal, in columns and in CSV.

use unicode_width::UnicodeWidthStr;

/// Escapes what a terminal would obey or a reader could not see.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The side of its column that a text is aligned to.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

/// Fills `text` to `width` terminal columns.
pub fn pad(text: &str, width: usize, side: Side) -> String {
    let space = " ".repeat(width.saturating_sub(text.width()));
    if side == Side::Left { format!("{text}{space}") } else { space + text }
}

/// Lines with aligned columns. Columns beyond `sides` keep left.
pub fn columns(rows: &[Vec<String>], sides: &[Side]) -> Vec<String> {
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width_of = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max();
    let widths: Vec<_> = (0..).map_while(width_of).collect();
    let line = |row: &Vec<String>| {
        let sides = sides.iter().copied().chain(std::iter::repeat(Side::Left));
        let cells: Vec<_> =
            row.iter().zip(&widths).zip(sides).map(|((cell, &width), side)| pad(cell, width, side)).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// CSV that a spreadsheet opens as UTF-8, with no cell that it would run as a formula.
pub fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let inert = |cell: String| {
        if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err() {
            format!("'{cell}")
        } else {
            cell
        }
    };
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer("\u{feff}".as_bytes().to_vec());
    rows.into_iter().try_for_each(|row| writer.write_record(row.into_iter().map(inert))).ok();
    writer.into_inner().unwrap_or_default()
}

/// Layers' names differ at their ends, so the start is what goes.
pub fn ending(name: &str, most: usize) -> String {
    match name.chars().count().checked_sub(most).filter(|excess| *excess > 0) {
        Some(excess) => "…".chars().chain(name.chars().skip(excess + 1)).collect(),
        None => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn csv_cells_are_no_formulas() {
        assert_eq!(csv([vec!["=1+1".into(), "-2.5".into(), "a,b".into()]]), "\u{feff}'=1+1,-2.5,\"a,b\"\n".as_bytes());
    }

    #[test]
    fn columns_align_by_display_width_and_escape_controls() {
        let rows = [vec!["文档数".into(), "1".into()], vec!["\u{1b}".into(), "200".into()]];
        assert_eq!(columns(&rows, &[Side::Left, Side::Right]), ["文档数    1", "\\u{1b}  200"]);
    }
}
