//! A window of 1000 by 650 at a zoom of 150%.

use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};

use crate::support::*;

fn go_to(screen: &mut Screen, name: &str) {
    screen.press(Modifiers::COMMAND, Key::K);
    screen.harness.event(egui::Event::Text(name.to_owned()));
    screen.settle();
    screen.press(Modifiers::NONE, Key::Enter);
}

/// Whether something of this name lies above the status line, once any scrolling has ended.
fn is_in_sight(screen: &mut Screen, name: &str) -> bool {
    screen.harness.run_steps(20);
    let page = screen.harness.ctx.content_rect();
    let page = page.with_max_y(page.bottom() - 24.0);
    screen.harness.query_all_by_label_contains(name).any(|node| page.contains_rect(node.rect()))
}

#[test]
fn no_control_reaches_past_the_right_edge() {
    let mut screen = Screen::demo("overview");
    screen.click("crash");
    screen.shrink();
    let pages = ["Overview", "Parameters", "Curves", "Log", "Checkpoints", "Trials", "Weights", "Disk"];
    for language in ["English", "Chinese"] {
        for page in pages.into_iter().chain(["Tokenizer", "Vocabularies", "Datasets", "Determinism"]) {
            go_to(&mut screen, page);
            let edge = screen.harness.ctx.content_rect().right();
            let controls = [Role::Button, Role::CheckBox, Role::ComboBox, Role::Slider, Role::TextInput];
            for control in screen.harness.query_all_by(|node| controls.contains(&node.role())) {
                let name = control.accesskit_node().label();
                assert!(control.rect().right() <= edge, "{name:?} on {page}, in {language}");
            }
        }
        go_to(&mut screen, "中文");
    }
}

#[test]
fn the_palette_scrolls_to_the_card_that_it_names() {
    let mut screen = Screen::demo("trials");
    screen.shrink();
    assert!(!is_in_sight(&mut screen, "Replay all"));
    go_to(&mut screen, "Replay");
    assert!(is_in_sight(&mut screen, "Replay all"));
    go_to(&mut screen, "Run on the robot");
    assert!(is_in_sight(&mut screen, "Commands ·"));
}

#[test]
fn the_buttons_and_the_note_of_a_trial_come_into_sight() {
    let mut screen = Screen::demo("trials");
    screen.shrink();
    screen.click("100");
    assert!(is_in_sight(&mut screen, "Success (S)"));
    screen.press(Modifiers::NONE, Key::S);
    screen.press(Modifiers::NONE, Key::N);
    assert!(is_in_sight(&mut screen, "Note on trial 1"));
}
