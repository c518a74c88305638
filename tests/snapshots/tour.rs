//! The way through the window. Tabs are found on the screen, so a new one cannot be forgotten.

use std::collections::BTreeSet;

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use trainscope::internals::{Lang, Launch};

use crate::picture::Picture;
use crate::stage::{Home, Stage};

pub struct Stop {
    pub name: String,
    pub dark: Picture,
    pub light: Picture,
}

struct Tour {
    stage: Stage,
    stops: Vec<Stop>,
    /// By page and label.
    seen_tabs: BTreeSet<(&'static str, String)>,
}

pub fn walk(home: &Home, lang: Lang) -> Vec<Stop> {
    let launch = |demo| Launch { demo, lang: Some(lang), ..Launch::default() };
    let welcome = stop(&mut home.open(launch(false)), "welcome");
    let mut tour = Tour { stage: home.open(launch(true)), stops: vec![welcome], seen_tabs: BTreeSet::new() };

    // No run has every tab.
    for _ in 0..tour.stage.harness.state().run_count() {
        tour.stop_at_new_tabs("run");
        tour.stage.press(Modifiers::ALT, Key::ArrowDown);
    }
    tour.stage.press(Modifiers::ALT, Key::Home);
    tour.stop_at("home");
    tour.stage.press(Modifiers::COMMAND, Key::Num2);
    tour.stop_at_new_tabs("tokenizer");
    tour.stage.press(Modifiers::COMMAND, Key::Num3);
    tour.stop_at_new_tabs("vocabularies");
    tour.stage.press(Modifiers::COMMAND, Key::Num4);
    tour.stage.click(Role::RadioButton, &lang.say("datasets_text"));
    tour.stop_at("corpus");
    tour.stage.click(Role::RadioButton, &lang.say("datasets_episodes"));
    tour.stop_at_new_tabs("dataset");
    tour.stage.press(Modifiers::COMMAND, Key::Num5);
    tour.stop_at("determinism");
    tour.stops
}

impl Tour {
    fn stop_at(&mut self, name: &str) {
        self.stops.push(stop(&mut self.stage, name));
    }

    fn stop_at_new_tabs(&mut self, page: &'static str) {
        let tabs = self.stage.harness.query_all_by_role(Role::Tab);
        let labels: Vec<_> = tabs.filter_map(|tab| tab.accesskit_node().label()).collect();
        assert!(!labels.is_empty(), "{page} has no tabs");
        for label in labels {
            if self.seen_tabs.insert((page, label.clone())) {
                self.stage.click(Role::Tab, &label);
                let words: Vec<_> = label.split(|letter: char| !letter.is_alphabetic()).collect();
                self.stop_at(format!("{page}-{}", words.join("-").to_lowercase()).trim_end_matches('-'));
            }
        }
    }
}

fn stop(stage: &mut Stage, name: &str) -> Stop {
    let [dark, light] = [egui::Theme::Dark, egui::Theme::Light].map(|theme| {
        assert_eq!(stage.harness.ctx.theme(), theme);
        let picture = stage.picture();
        stage.press(Modifiers::COMMAND, Key::T);
        picture
    });
    Stop { name: name.to_owned(), dark, light }
}
