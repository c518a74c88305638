//! The playground's text field, with short texts and with the longest.

use std::ops::Range;

use egui::{Event, ImeEvent, Key, Modifiers, OutputCommand, PointerButton, Pos2, Rect, vec2};
use egui_kittest::kittest::Queryable;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::support::*;
use crate::tokenizing::tiny;

const NAME: &str = "Type or paste text";
const LIMIT: usize = 16 << 20;
const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::CTRL.plus(Modifiers::COMMAND);

struct Typist {
    screen: Screen,
}

impl Typist {
    /// Its vocabulary lacks a pattern, so no time goes into tokenizing.
    fn with(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join("merges.txt"), "#version: 0.2\n");
        let vocabulary = read_json(&tiny("tokenizer.json"))["model"]["vocab"].to_string();
        let mut screen = Screen::open(&[&write(&folder.path().join("vocab.json"), vocabulary)]);
        screen.fill(NAME, text);
        Self { screen }
    }

    /// All in one frame.
    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        self.screen.harness.input_mut().events.extend(events);
        self.screen.harness.step();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.send([true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
    }

    fn write(&mut self, text: &str) {
        self.send(text.chars().map(|letter| Event::Text(letter.into())));
    }

    fn button(&mut self, pos: Pos2, pressed: bool, modifiers: Modifiers) {
        self.send([Event::ModifiersChanged(modifiers), Event::PointerMoved(pos)]);
        self.send([Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers }]);
        self.send([Event::ModifiersChanged(PLAIN)]);
    }

    fn click(&mut self, pos: Pos2, modifiers: Modifiers) {
        self.button(pos, true, modifiers);
        self.button(pos, false, modifiers);
    }

    fn clipboard_after(&mut self, event: Event) -> String {
        self.send([event]);
        let copied = self.screen.harness.output().platform_output.commands.iter().find_map(|command| match command {
            OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        });
        copied.unwrap_or_default()
    }

    fn selected(&mut self) -> String {
        self.clipboard_after(Event::Copy)
    }

    fn whole_text(&mut self) -> String {
        self.press(CTRL, Key::A);
        self.selected()
    }

    fn in_view(&self) -> String {
        self.screen.harness.get_by_label(NAME).value().unwrap()
    }

    fn frame(&self) -> Rect {
        self.screen.harness.get_by_label(NAME).rect()
    }

    /// Left of the first character in view.
    fn corner(&self) -> Pos2 {
        self.frame().min + vec2(4.0, 6.0)
    }
}

fn numbered_lines(count: usize) -> String {
    (0..count).map(|line| format!("line {line:06}\r\n")).collect()
}

#[test]
fn keys_move_through_a_long_text_and_a_line_break_is_one_character() {
    let text = numbered_lines(80_000);
    let mut typist = Typist::with(&text);
    assert!(typist.in_view().contains("line 079999"));
    typist.press(CTRL, Key::Home);
    typist.press(SHIFT, Key::PageDown);
    let page = typist.selected();
    let rows = page.lines().count();
    assert!(rows > 3 && page == numbered_lines(rows));
    assert!(typist.in_view().starts_with(&format!("line {rows:06}")));
    typist.press(CTRL | SHIFT, Key::End);
    assert!(typist.selected() == text);

    typist.press(PLAIN, Key::ArrowLeft);
    typist.press(PLAIN, Key::PageDown);
    typist.press(PLAIN, Key::ArrowDown);
    typist.press(PLAIN, Key::PageUp);
    typist.press(PLAIN, Key::End);
    typist.press(SHIFT, Key::ArrowRight);
    assert_eq!(typist.selected(), "\r\n");
    typist.press(PLAIN, Key::ArrowRight);
    typist.press(PLAIN, Key::Backspace);
    typist.press(CTRL, Key::Backspace);
    assert!(typist.in_view().starts_with("line 000000\r\nline line 000002\r\n"), "{}", typist.in_view());
}

#[test]
fn a_move_down_keeps_its_column_past_a_short_line() {
    let mut typist = Typist::with("损失很大\n\n损失很小");
    typist.press(CTRL, Key::Home);
    for key in [Key::ArrowRight, Key::ArrowRight, Key::ArrowDown, Key::ArrowDown] {
        typist.press(PLAIN, key);
    }
    typist.press(SHIFT, Key::End);
    assert_eq!(typist.selected(), "很小");
}

#[test]
fn the_mouse_selects_across_any_distance() {
    let text = numbered_lines(80_000);
    let mut typist = Typist::with(&text);
    let (frame, corner) = (typist.frame(), typist.corner());
    let bar = frame.right_bottom() - vec2(8.0, 8.0);
    typist.button(bar, true, PLAIN);
    typist.button(bar - vec2(0.0, frame.height()), false, PLAIN);
    assert!(typist.in_view().starts_with("line 000000"));
    typist.click(corner, PLAIN);

    typist.click(frame.right_center() - vec2(8.0, 0.0), PLAIN);
    let middle = text.find(&typist.in_view()).unwrap();
    assert!(middle.abs_diff(text.len() / 2) < text.len() / 100);
    typist.click(corner - vec2(0.0, 2.0), SHIFT);
    assert!(typist.selected() == text[..middle]);

    // Held below the field, a drag scrolls on.
    let in_view = typist.in_view().len();
    typist.button(corner - vec2(0.0, 2.0), true, PLAIN);
    typist.button(corner + vec2(0.0, 400.0), false, PLAIN);
    let dragged = typist.selected();
    assert!(dragged.len() > 3 * in_view && text[middle..].starts_with(&dragged), "{dragged}");

    let before = text.find(&typist.in_view()).unwrap();
    typist.send([Event::PointerMoved(corner)]);
    typist.send([Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, 200.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: PLAIN,
    }]);
    typist.screen.settle();
    assert!(text.find(&typist.in_view()).unwrap() < before);
    assert_eq!(typist.selected(), dragged);
}

#[test]
fn two_clicks_select_a_word_and_three_a_line() {
    let mut typist = Typist::with("several words\r\nand more");
    let pos = typist.corner() + vec2(20.0, 6.0);
    let click = [true, false].map(|pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: PLAIN,
    });
    for (clicks, expected) in [(2, "several"), (3, "several words")] {
        typist.send([Event::PointerMoved(pos)]);
        typist.screen.harness.run_steps(4);
        let started = typist.screen.harness.ctx.input(|input| input.time);
        for count in 1..=clicks {
            typist.screen.harness.input_mut().time = Some(started + 0.05 * f64::from(count));
            typist.send(click.clone());
        }
        assert_eq!(typist.selected(), expected);
    }
}

#[test]
fn chinese_is_composed_in_place_and_undone_as_one_step() {
    let text = numbered_lines(5000);
    let mut typist = Typist::with(&text);
    let preedit = |text: &str| Event::Ime(ImeEvent::Preedit { text: text.to_owned(), active_range_chars: None });
    typist.press(CTRL, Key::Home);
    typist.press(CTRL | SHIFT, Key::ArrowRight);
    typist.send([preedit("")]);
    assert_eq!(typist.selected(), "line");
    typist.send([preedit("sun")]);
    typist.send([preedit("sun shi")]);
    assert!(typist.in_view().starts_with("sun shi 000000"));
    assert!(typist.frame().contains_rect(typist.screen.harness.output().platform_output.ime.unwrap().cursor_rect));
    typist.send([preedit(""), Event::Ime(ImeEvent::Commit("损失".into()))]);
    typist.send([preedit("a"), preedit("")]);
    assert!(typist.in_view().starts_with("损失 000000"));
    typist.press(CTRL, Key::Z);
    assert_eq!(typist.selected(), "line");
    assert!(typist.whole_text() == text);
}

#[test]
fn typing_is_undone_by_words_and_clearing_is_undone_too() {
    let mut typist = Typist::with("pasted ");
    typist.write("one two");
    typist.press(PLAIN, Key::Backspace);
    typist.press(PLAIN, Key::Backspace);
    typist.screen.click("Clear the text");
    typist.screen.click(NAME);
    for expected in ["", "pasted one t", "pasted one two", "pasted one ", "pasted "] {
        assert_eq!(typist.in_view(), expected);
        typist.press(CTRL, Key::Z);
    }
    typist.press(CTRL, Key::Y);
    typist.press(CTRL | SHIFT, Key::Z);
    assert_eq!(typist.in_view(), "pasted one ");
}

#[test]
fn one_line_without_white_space_is_edited_up_to_the_limit() {
    let text = "0123456789abcdef".repeat(LIMIT / 16);
    let mut typist = Typist::with(&text[1..]);
    typist.write("!");
    typist.screen.expect("16,777,216 bytes");
    assert!(!typist.screen.shows("16 MB"));
    typist.write("?");
    typist.screen.expect("16 MB");
    assert!(typist.in_view().ends_with("def!") && typist.in_view().len() < 4096);

    typist.press(PLAIN, Key::ArrowUp);
    typist.press(PLAIN, Key::Home);
    typist.press(SHIFT, Key::End);
    let row = typist.selected();
    typist.press(SHIFT, Key::Home);
    assert_eq!(typist.selected(), "", "the end of a wrapped row belongs to that row");
    typist.press(SHIFT, Key::ArrowDown);
    assert!(row.len() > 50 && typist.selected() == row);

    typist.press(CTRL, Key::A);
    assert!(typist.clipboard_after(Event::Cut) == format!("{}!", &text[1..]));
    typist.screen.expect(" 0 bytes");
}

#[test]
fn a_click_on_a_token_scrolls_the_field_to_it() {
    let mut screen = Screen::open(&[&tiny("tokenizer.json")]);
    screen.fill(NAME, &numbered_lines(2000));
    let mut typist = Typist { screen };
    assert!(!typist.in_view().contains("line 0000"));
    typist.click(typist.frame().left_bottom() + vec2(24.0, 300.0), PLAIN);
    typist.screen.settle();
    assert!(typist.in_view().starts_with("line 0000"), "{}", typist.in_view());
}

#[test]
fn a_screen_reader_can_replace_the_text() {
    let mut typist = Typist::with("old");
    typist.screen.harness.get_by_label(NAME).set_text_value_accesskit("newer");
    typist.screen.expect("5 bytes");
    assert_eq!(typist.in_view(), "newer");
}

#[derive(Clone, Debug)]
enum Act {
    Type(String),
    Paste(String),
    Cut,
    Erase(Key),
    Move(Key, Modifiers),
}

/// A text field as plainly as it can be written. It knows of no rows.
struct Model {
    text: String,
    anchor: usize,
    caret: usize,
}

impl Model {
    fn selection(&self) -> Range<usize> {
        self.anchor.min(self.caret)..self.anchor.max(self.caret)
    }

    fn beside_caret(&self, key: Key) -> usize {
        let (before, after) = self.text.split_at(self.caret);
        match key {
            Key::Home => 0,
            Key::End => self.text.len(),
            Key::ArrowLeft | Key::Backspace if before.ends_with("\r\n") => self.caret - 2,
            Key::ArrowLeft | Key::Backspace => self.caret - before.chars().next_back().map_or(0, char::len_utf8),
            _ if after.starts_with("\r\n") => self.caret + 2,
            _ => self.caret + after.chars().next().map_or(0, char::len_utf8),
        }
    }

    fn insert(&mut self, text: &str) {
        let range = self.selection();
        self.caret = range.start + text.len();
        self.anchor = self.caret;
        self.text.replace_range(range, text);
    }

    fn act(&mut self, act: &Act) {
        let selection = self.selection();
        match act {
            Act::Type(text) | Act::Paste(text) => self.insert(text),
            Act::Cut => self.insert(""),
            Act::Erase(key) => {
                if selection.is_empty() {
                    self.caret = self.beside_caret(*key);
                }
                self.insert("");
            }
            Act::Move(key, modifiers) => {
                self.caret = match key {
                    Key::ArrowLeft if modifiers.is_none() && !selection.is_empty() => selection.start,
                    Key::ArrowRight if modifiers.is_none() && !selection.is_empty() => selection.end,
                    _ => self.beside_caret(*key),
                };
                if !modifiers.shift {
                    self.anchor = self.caret;
                }
            }
        }
    }
}

fn any_act() -> impl Strategy<Value = Act> {
    let one_of = |keys: [Key; 2]| prop::sample::select(keys.to_vec());
    let shift = || prop::sample::select(vec![PLAIN, SHIFT]);
    prop_oneof![
        4 => "[ab 损]{1,3}".prop_map(Act::Type),
        2 => "([a-z]{1,400}|损失|\r\n|\n| ){1,40}".prop_map(Act::Paste),
        1 => Just(Act::Cut),
        4 => one_of([Key::Backspace, Key::Delete]).prop_map(Act::Erase),
        8 => (one_of([Key::ArrowLeft, Key::ArrowRight]), shift()).prop_map(|(key, shift)| Act::Move(key, shift)),
        1 => (one_of([Key::Home, Key::End]), shift()).prop_map(|(key, shift)| Act::Move(key, CTRL | shift)),
    ]
}

#[test]
fn random_edits_agree_with_a_string_and_can_all_be_undone_and_redone() {
    let config = Config { cases: 4, max_shrink_iters: 0, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&prop::collection::vec(any_act(), 100), |acts| {
        let text = numbered_lines(2000);
        let mut typist = Typist::with(&text);
        let mut model = Model { anchor: text.len(), caret: text.len(), text };
        for act in &acts {
            model.act(act);
            match act {
                Act::Type(text) => typist.write(text),
                Act::Paste(text) => typist.send([Event::Paste(text.clone())]),
                Act::Cut => typist.send([Event::Cut]),
                Act::Erase(key) => typist.press(PLAIN, *key),
                Act::Move(key, modifiers) => typist.press(*modifiers, *key),
            }
            prop_assert!(typist.selected() == model.text[model.selection()], "the selection after {act:?}");
            prop_assert!(model.text.contains(&typist.in_view()), "the view after {act:?}");
        }
        prop_assert!(typist.whole_text() == model.text);
        for (key, expected) in [(Key::Z, ""), (Key::Y, &model.text)] {
            let press = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: CTRL };
            typist.send(vec![press; 3 * acts.len() + 1]);
            prop_assert!(typist.whole_text() == expected);
        }
        Ok(())
    });
    outcome.unwrap();
}
