//! Printed lines without what only a terminal understands, and with redrawn progress bars folded.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::core::metrics::credentials;
use crate::core::metrics::printed::Pattern;

/// Colours and cursor moves, titles and links, and the short escapes.
static ESCAPE: Pattern = Pattern::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\r\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])");
/// How a bar of tqdm ends: `19/300 [00:01<00:17, 16.09step/s]`, or without a total `19it [00:01, 16.09it/s]`.
static BAR_END: Pattern = Pattern::new(r" \[[0-9:]+[<,][^\]]*(?:/s|s/)[^\]]*\]");

/// One line of a log as it is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The byte at which its line begins.
    pub offset: u64,
    pub text: String,
    /// How many earlier drawings of a bar it stands for.
    pub folded: u64,
    pub is_bar: bool,
    /// What the last bar in it or folded into it had counted to.
    pub(super) counted: Option<u64>,
    /// Where a message begins that was printed straight after a bar.
    message_from: usize,
    /// It ends in a carriage return, so a terminal draws the next line over it.
    is_overwritten: bool,
}

pub fn without_escapes(text: &str) -> Cow<'_, str> {
    match ESCAPE.regex() {
        Some(escape) if text.contains('\x1b') => escape.replace_all(text, ""),
        _ => text.into(),
    }
}

impl Row {
    /// Nothing for a line that only moves the cursor or wipes a bar.
    pub(super) fn of(line: &str, offset: u64) -> Option<Self> {
        let mut text = credentials::hidden(without_escapes(line).trim_end()).into_owned();
        if text.is_empty() && !line.ends_with('\n') {
            return None;
        }
        if text.bytes().any(|byte| byte < b' ' || byte == 0x7f) {
            text = text.replace('\t', "    ").replace(char::is_control, "");
        }
        let is_overwritten = line.ends_with('\r');
        let bar_end = BAR_END.regex().and_then(|bar| bar.find(&text)).map(|found| found.range());
        let counted = bar_end.as_ref().and_then(|end| count_in(&text[..end.start]));
        let (is_bar, message_from) = match bar_end {
            Some(end) if end.end == text.len() => (true, 0),
            Some(end) => (false, end.end),
            None => (is_overwritten && text.contains('%') && !text.contains("loss"), 0),
        };
        Some(Self { offset, text, folded: 0, is_bar, counted, message_from, is_overwritten })
    }

    /// The words before a bar, without its figures and the time that some logs put first.
    fn bar_name(&self) -> impl Iterator<Item = char> {
        self.text.chars().take_while(|letter| !"%|[".contains(*letter)).filter(|letter| letter.is_alphabetic())
    }

    fn replaces(&self, earlier: &Self) -> bool {
        earlier.is_bar
            && !self.text.is_empty()
            && (earlier.is_overwritten || (self.is_bar && self.bar_name().eq(earlier.bar_name())))
    }
}

/// The 19 of `… 19/300`.
fn count_in(bar: &str) -> Option<u64> {
    bar.rsplit([' ', '|']).next()?.split_once('/')?.0.parse().ok()
}

pub fn append(rows: &mut Vec<Row>, later: Vec<Row>, folds_bars: bool) {
    if !folds_bars {
        return rows.extend(later);
    }
    for mut row in later {
        if row.message_from > 0 {
            row.text.drain(..row.message_from);
            row.message_from = 0;
            row.folded += 1;
        }
        while let Some(bar) = rows.pop_if(|earlier| row.replaces(earlier)) {
            row.folded += bar.folded + 1;
            row.counted = row.counted.or(bar.counted);
        }
        rows.push(row);
    }
}
