//! A table that draws only the rows on screen.

use egui::{Align, Color32, Key, Label, Layout, Modifiers, RichText, Sense, Ui};
use egui_extras::TableBuilder;

use super::{dot, toned};
use crate::ui::icons;
use crate::ui::theme::{CAPTION, MONOSPACE_ADVANCE, Tone};

const ROW_HEIGHT: f32 = 24.0;
const CELL_MARGIN: i8 = 6;

/// Kept free, because a scroll bar floats over what is beneath it.
const SCROLL_BAR: f32 = 8.0;

pub struct Column {
    title: String,
    /// The least width; text columns share what is left over.
    width: f32,
    grows: bool,
    numeric: bool,
}

impl Column {
    pub fn text(title: String, width: f32) -> Self {
        Self { title, width, grows: true, numeric: false }
    }

    pub fn fixed(title: String, width: f32) -> Self {
        Self { title, width, grows: false, numeric: false }
    }

    pub fn number(title: String, width: f32) -> Self {
        Self { title, width, grows: false, numeric: true }
    }
}

#[derive(Default)]
pub struct Cell {
    pub text: String,
    pub tone: Tone,
    pub monospace: bool,
    pub colour: Option<Color32>,
    pub indent: f32,
    /// Monospace text that does not fit loses its start.
    pub keeps_end: bool,
}

impl Cell {
    pub fn code(text: impl Into<String>) -> Self {
        Self { monospace: true, ..Self::from(text.into()) }
    }

    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Table<'a> {
    pub id: &'a str,
    pub columns: Vec<Column>,
    pub rows: usize,
    /// Rows shown before it scrolls; unset, it takes the height that is left.
    pub visible_rows: Option<usize>,
    pub selectable: bool,
    pub selected: Option<usize>,
    pub scroll_to: Option<usize>,
    /// Rows that are added come into view, unless the user has scrolled away from the end.
    pub follows_end: bool,
    /// The column that it is sorted by, and whether it descends. Set, the headers can be clicked.
    pub sorted: Option<(usize, bool)>,
}

#[derive(Default)]
pub struct Clicked {
    pub row: Option<usize>,
    pub header: Option<usize>,
    /// The row was not reached by a key.
    pub by_pointer: bool,
    pub has_focus: bool,
}

impl Table<'_> {
    pub fn show(self, ui: &mut Ui, cells: impl FnMut(usize) -> Vec<Cell>) -> Clicked {
        let least: f32 = self.columns.iter().map(|column| column.width).sum();
        let height = self
            .visible_rows
            .map_or(ui.available_height() - ROW_HEIGHT - 4.0 - SCROLL_BAR, |rows| rows as f32 * ROW_HEIGHT);
        let room = ui.available_width() - if self.rows as f32 * ROW_HEIGHT > height { SCROLL_BAR } else { 2.0 };
        let spare = (room - least).max(0.0) / self.columns.iter().filter(|column| column.grows).count().max(1) as f32;
        let mut area = egui::ScrollArea::horizontal().id_salt(self.id).auto_shrink([false, true]);
        // egui would move the bar up into view, over the rows or over whatever is above the table.
        let bottom = ui.cursor().top() + ROW_HEIGHT + height.min(self.rows as f32 * ROW_HEIGHT);
        if bottom > ui.clip_rect().bottom() {
            area = area.scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden);
        }
        let body = |ui: &mut Ui| {
            let clicked = self.draw(ui, spare, height.max(ROW_HEIGHT), cells);
            ui.add_space(if least > room { SCROLL_BAR } else { 0.0 });
            clicked
        };
        area.show(ui, body).inner
    }

    fn draw(&self, ui: &mut Ui, spare: f32, height: f32, mut cells: impl FnMut(usize) -> Vec<Cell>) -> Clicked {
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.style_mut().interaction.selectable_labels = !self.selectable;
        let focus = ui.make_persistent_id((self.id, "keyboard"));
        let origin = ui.cursor().min;
        let mut clicked = Clicked {
            row: self.moved_by_keys(ui, focus),
            has_focus: ui.memory(|memory| memory.has_focus(focus)),
            ..Clicked::default()
        };
        // It is another table to egui then, which starts at its top.
        let has_new_columns = super::is_new(ui, self.id, self.columns.len());
        let mut table = (TableBuilder::new(ui).id_salt((self.id, self.columns.len())))
            .cell_margin(egui::Margin::symmetric(CELL_MARGIN, 0))
            .sense(if self.selectable { Sense::CLICK } else { Sense::hover() })
            .min_scrolled_height(height.min(self.rows as f32 * ROW_HEIGHT))
            .max_scroll_height(height)
            .vscroll(self.rows as f32 * ROW_HEIGHT > height)
            .stick_to_bottom(self.follows_end)
            .auto_shrink([false, true])
            .animate_scrolling(false);
        for column in &self.columns {
            table = table.column(
                egui_extras::Column::exact(
                    column.width - 2.0 * f32::from(CELL_MARGIN) + if column.grows { spare } else { 0.0 },
                )
                .clip(true),
            );
        }
        if let Some(row) = clicked.row.or(self.scroll_to).or(self.selected.filter(|_| has_new_columns)) {
            table = table.scroll_to_row(row, (clicked.row.is_none() && !clicked.has_focus).then_some(Align::Center));
        }
        let table = table.header(ROW_HEIGHT, |mut header| {
            for (index, column) in self.columns.iter().enumerate() {
                header.col(|ui| clicked.header = clicked.header.or(self.header_ui(ui, index, column).then_some(index)));
            }
        });
        table.body(|body| {
            body.rows(ROW_HEIGHT, self.rows, |mut row| {
                row.set_selected(self.selected == Some(row.index()));
                for (cell, column) in cells(row.index()).into_iter().zip(&self.columns) {
                    row.col(|ui| cell_ui(ui, cell, column));
                }
                if row.response().clicked() {
                    clicked.row = Some(row.index());
                    clicked.by_pointer = true;
                }
            });
        });
        if self.selectable {
            let whole = ui.interact(ui.min_rect().with_min_y(origin.y), focus, Sense::focusable_noninteractive());
            if clicked.row.is_some() {
                whole.request_focus();
            } else if whole.gained_focus() && self.selected.is_none() && self.rows > 0 {
                clicked.row = Some(0);
            }
        }
        clicked
    }

    /// A table is one stop for Tab; the arrow keys move within it.
    fn moved_by_keys(&self, ui: &Ui, focus: egui::Id) -> Option<usize> {
        if !ui.memory(|memory| memory.has_focus(focus)) || self.rows == 0 {
            return None;
        }
        ui.memory_mut(|memory| {
            memory.set_focus_lock_filter(focus, egui::EventFilter { vertical_arrows: true, ..Default::default() })
        });
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let steps = [(Key::ArrowUp, -1), (Key::ArrowDown, 1), (Key::PageUp, -10), (Key::PageDown, 10)];
        let (_, step) = steps.into_iter().find(|(key, _)| pressed(*key))?;
        Some(self.selected.map_or(0, |row| row.saturating_add_signed(step).min(self.rows - 1)))
    }

    fn header_ui(&self, ui: &mut Ui, index: usize, column: &Column) -> bool {
        let arrow = match self.sorted {
            Some((by, true)) if by == index => icons::CARET_DOWN,
            Some((by, false)) if by == index => icons::CARET_UP,
            _ => "",
        };
        let title = toned(ui, format!("{} {arrow}", column.title).trim_end(), Tone::Weak).size(CAPTION);
        let sense = if self.sorted.is_some() { Sense::click() } else { Sense::hover() };
        ui.with_layout(layout(column), |ui| ui.add(Label::new(title).truncate().selectable(false).sense(sense)))
            .inner
            .clicked()
    }
}

fn layout(column: &Column) -> Layout {
    if column.numeric { Layout::right_to_left(Align::Center) } else { Layout::left_to_right(Align::Center) }
}

fn cell_ui(ui: &mut Ui, cell: Cell, column: &Column) {
    /// More than a tooltip can show.
    const LONGEST: usize = 1500;
    ui.with_layout(layout(column), |ui| {
        ui.add_space(cell.indent);
        if let Some(colour) = cell.colour {
            dot(ui, colour);
            ui.add_space(8.0);
        }
        let most = (ui.available_width() / MONOSPACE_ADVANCE) as usize;
        if cell.keeps_end && cell.text.chars().count() > most {
            let ending = toned(ui, crate::words::text::ending(&cell.text, most), cell.tone).monospace();
            ui.add(Label::new(ending).extend()).on_hover_text(&cell.text);
            return;
        }
        let text: RichText = toned(ui, &cell.text[..cell.text.floor_char_boundary(LONGEST)], cell.tone);
        ui.add(Label::new(if cell.monospace || column.numeric { text.monospace() } else { text }).truncate());
    });
}
