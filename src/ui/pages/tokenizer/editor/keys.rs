//! What keys, the clipboard and input methods do to the field.

use egui::{Event, EventFilter, ImeEvent, Key, Modifiers, Response, Ui};

use super::boundaries::{next_character, next_word, previous_character, previous_word};
use super::field::{Caret, Field};
use super::history::Kind;

/// Tab and Escape leave the field.
const OWN_KEYS: EventFilter = EventFilter { horizontal_arrows: true, vertical_arrows: true, tab: false, escape: false };

pub fn handle(ui: &Ui, response: &Response, field: &mut Field) {
    if !ui.memory(|memory| memory.has_focus(response.id)) {
        field.composing = None;
        return;
    }
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, OWN_KEYS));
    for event in ui.input(|input| input.filtered_events(&OWN_KEYS)) {
        let selection = field.selection();
        match event {
            Event::Copy if !selection.is_empty() => ui.copy_text(field.text[selection].to_owned()),
            Event::Cut if !selection.is_empty() => {
                ui.copy_text(field.text[selection.clone()].to_owned());
                field.replace(ui, selection, "", Kind::Single);
            }
            Event::Paste(text) if !text.is_empty() => {
                field.replace(ui, selection, &text, Kind::Single);
            }
            Event::Text(text) if is_typed(&text) => type_text(ui, field, &text),
            Event::Key { key, pressed: true, modifiers, .. } => {
                let (key, modifiers) = mac_alias(key, modifiers).map_or((key, modifiers), |key| (key, Modifiers::NONE));
                press(ui, field, key, modifiers);
            }
            Event::Ime(event) => compose(ui, field, event),
            _ => {}
        }
    }
}

/// Enter comes as a key too.
fn is_typed(text: &str) -> bool {
    !["", "\n", "\r"].contains(&text)
}

/// Typing is undone a word at a time.
fn type_text(ui: &Ui, field: &mut Field, text: &str) {
    field.replace(ui, field.selection(), text, Kind::Typing);
    if text.ends_with(char::is_whitespace) {
        field.history.close_step();
    }
}

/// Only on a Mac is Control not the command key. There it gives every text field these keys of Emacs.
fn mac_alias(key: Key, modifiers: Modifiers) -> Option<Key> {
    if modifiers != Modifiers::CTRL {
        return None;
    }
    match key {
        Key::A => Some(Key::Home),
        Key::E => Some(Key::End),
        Key::B => Some(Key::ArrowLeft),
        Key::F => Some(Key::ArrowRight),
        Key::P => Some(Key::ArrowUp),
        Key::N => Some(Key::ArrowDown),
        Key::H => Some(Key::Backspace),
        Key::D => Some(Key::Delete),
        _ => None,
    }
}

fn press(ui: &Ui, field: &mut Field, key: Key, modifiers: Modifiers) {
    // Windows reports AltGr, which types letters, as Control and Alt.
    let is_command = modifiers.command && !modifiers.alt;
    match key {
        Key::A if is_command => field.select(0, Caret::at(field.text.len())),
        Key::Z if is_command && !modifiers.shift => field.undo(ui),
        Key::Z | Key::Y if is_command => field.redo(ui),
        Key::Enter if !is_command => type_text(ui, field, "\n"),
        Key::Backspace => erase(ui, field, Key::ArrowLeft, modifiers),
        Key::Delete => erase(ui, field, Key::ArrowRight, modifiers),
        Key::ArrowLeft | Key::ArrowRight if modifiers.is_none() && !field.selection().is_empty() => {
            let selection = field.selection();
            field.move_to(Caret::at(if key == Key::ArrowLeft { selection.start } else { selection.end }), false);
        }
        Key::PageUp | Key::PageDown => {
            let page = field.scroll.whole_rows_in_view();
            let rows = if key == Key::PageUp { -page } else { page };
            field.scroll.move_by(rows as f64);
            field.move_to(field.caret_rows_below(ui, rows), modifiers.shift);
        }
        _ => {
            if let Some(caret) = destination(ui, field, key, modifiers) {
                field.move_to(caret, modifiers.shift);
            }
        }
    }
}

fn destination(ui: &Ui, field: &Field, key: Key, modifiers: Modifiers) -> Option<Caret> {
    let (text, at) = (field.text.as_str(), field.caret.at);
    let in_row = |x: f32| field.caret_in_row(ui, field.caret_row(), x);
    let by_word = modifiers.alt || modifiers.ctrl;
    Some(match key {
        Key::Home | Key::ArrowUp if modifiers.command => Caret::at(0),
        Key::End | Key::ArrowDown if modifiers.command => Caret::at(text.len()),
        Key::Home => in_row(f32::NEG_INFINITY),
        Key::End => in_row(f32::INFINITY),
        Key::ArrowUp => field.caret_rows_below(ui, -1),
        Key::ArrowDown => field.caret_rows_below(ui, 1),
        Key::ArrowLeft if modifiers.mac_cmd => in_row(f32::NEG_INFINITY),
        Key::ArrowRight if modifiers.mac_cmd => in_row(f32::INFINITY),
        Key::ArrowLeft if by_word => Caret::at(previous_word(text, at)),
        Key::ArrowRight if by_word => Caret::at(next_word(text, at)),
        Key::ArrowLeft => Caret::at(previous_character(text, at)),
        Key::ArrowRight => Caret::at(next_character(text, at)),
        _ => return None,
    })
}

/// Erases the selection, or else what `arrow` would pass over.
fn erase(ui: &Ui, field: &mut Field, arrow: Key, modifiers: Modifiers) {
    let mut range = field.selection();
    if range.is_empty()
        && let Some(other) = destination(ui, field, arrow, modifiers)
    {
        range = range.start.min(other.at)..range.end.max(other.at);
    }
    field.replace(ui, range, "", Kind::Erasing);
}

fn compose(ui: &Ui, field: &mut Field, event: ImeEvent) {
    let range = field.composing.clone().unwrap_or_else(|| field.selection());
    // Some systems send empty events while nothing is composed, which must not erase the selection.
    let is_meant = |text: &str| is_typed(text) || (text.is_empty() && field.composing.is_some());
    match event {
        ImeEvent::Preedit { text, .. } if is_meant(&text) => {
            let is_shown = field.replace(ui, range.clone(), &text, Kind::Typing) && !text.is_empty();
            if is_shown {
                field.composing = Some(range.start..range.start + text.len());
            }
        }
        ImeEvent::Commit(text) if is_meant(&text) => {
            field.replace(ui, range, &text, Kind::Typing);
            field.composing = None;
            field.history.close_step();
        }
        ImeEvent::DeleteSurrounding { before_chars, after_chars } => {
            let before: usize = field.text[..range.start].chars().rev().take(before_chars).map(char::len_utf8).sum();
            let after: usize = field.text[range.end..].chars().take(after_chars).map(char::len_utf8).sum();
            let (kept, was_composing) = (field.text[range.clone()].to_owned(), field.composing.is_some());
            let start = range.start - before;
            field.replace(ui, start..range.end + after, &kept, Kind::Typing);
            field.composing = was_composing.then_some(start..start + kept.len());
        }
        _ => {}
    }
}
