//! Frames while typing and scrolling with a megabyte in the playground, drawing excluded.
//!
//!     cargo bench --bench playground -- VOCAB CORPUS

mod measure;

use egui::{Event, Key, Modifiers, pos2};
use egui_kittest::kittest::Queryable;

fn main() {
    let arguments = measure::arguments();
    let [vocab, corpus] = arguments.as_slice() else { return println!("usage: VOCAB CORPUS") };
    let (home, text) = (tempfile::tempdir().unwrap(), std::fs::read_to_string(corpus).unwrap());
    let mut window = measure::window(vec![vocab.into()], "tokenizer", home.path());
    window.get_by_label("Type or paste text").click();
    measure::settle(&mut window);
    measure::frames("typing into an empty field", &mut window, |window, _| window.event(Event::Text("a ".into())));
    window.event(Event::Paste(text[..text.floor_char_boundary(1 << 20)].to_owned()));
    measure::settle(&mut window);
    assert!(window.query_by_label_contains("1,048,9").is_some());
    measure::frames("typing into a megabyte", &mut window, |window, _| window.event(Event::Text("a ".into())));
    window.hover_at(pos2(500.0, 800.0));
    measure::frames("scrolling a megabyte", &mut window, |window, _| measure::scroll(window, 120.0));
    window.hover_at(window.get_by_label("Type or paste text").rect().center());
    measure::frames("scrolling it in the field", &mut window, |window, _| measure::scroll(window, -120.0));

    // The worst case: each letter moves the start of every row.
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(Event::Paste("0123456789abcdef".repeat(1 << 16)));
    window.key_press_modifiers(Modifiers::COMMAND, Key::Home);
    measure::settle(&mut window);
    measure::frames("typing before a megabyte without white space", &mut window, |window, _| {
        window.event(Event::Text("m".into()))
    });
}
