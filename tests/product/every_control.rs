//! Every control that the demo shows, pressed once.

use std::collections::BTreeSet;

use egui::accesskit::{Action, Role};
use egui::{Key, Modifiers, OutputCommand};
use egui_kittest::kittest::{NodeT, Queryable};

use crate::support::*;

const PAGES: [&str; 12] = [
    "overview",
    "parameters",
    "curves",
    "log",
    "checkpoints",
    "weights",
    "prompts",
    "table",
    "tokenizer",
    "vocabularies",
    "datasets",
    "determinism",
];

/// Presses the last control that is new, which is the innermost. Gives its name, and what it copied.
fn press_next(screen: &mut Screen, pressed: &mut BTreeSet<String>) -> Option<(String, Option<String>)> {
    // Rows and cells that differ only in their numbers count as one control.
    let kind = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
    let controls: Vec<_> = screen
        .harness
        .query_all_by(|node| node.data().supports_action(Action::Click) && node.role() != Role::Label)
        .filter_map(|node| Some((node.accesskit_node().label()?, node)))
        .collect();
    let (name, control) = controls.into_iter().rfind(|(name, _)| !pressed.contains(&kind(name)))?;
    pressed.insert(kind(&name));
    control.click_accesskit();
    screen.harness.step();
    let copied = screen.harness.output().platform_output.commands.iter().find_map(|command| match command {
        OutputCommand::CopyText(text) => Some(text.clone()),
        _ => None,
    });
    screen.settle();
    if screen.shows("Type or paste a path") {
        screen.press(Modifiers::NONE, Key::Escape);
    }
    Some((name, copied))
}

#[test]
fn every_control_can_be_pressed_and_each_copy_button_copies() {
    // Text read in a wrong encoding needs glyphs that only the system's fonts have. A replay would start
    // whatever LeRobot the machine has.
    let left_alone = [
        "Encoding",
        "中文",
        "Runs",
        "Tokenizer",
        "Vocabularies",
        "Datasets",
        "Determinism",
        "Alerts",
        "Shortcuts",
        "Go to",
        "Replay all",
        "Replay Step ",
    ];
    let mut copies = Vec::new();
    let mut pressed: BTreeSet<_> = left_alone.map(String::from).into();
    for page in PAGES {
        pressed.retain(|name| !name.starts_with("Copy"));
        let mut screen = Screen::demo(page);
        while let Some((name, copied)) = press_next(&mut screen, &mut pressed) {
            assert!(!screen.shows("fault of its own"), "{page}: {name}");
            assert_eq!(name.starts_with("Copy"), copied.is_some(), "{page}: {name}");
            copies.extend(copied);
        }
    }
    for expected in ["--resume=true", "Documents", "Rank 0"] {
        assert!(copies.iter().any(|copy| copy.contains(expected)), "nothing copied holds {expected:?}");
    }
}
