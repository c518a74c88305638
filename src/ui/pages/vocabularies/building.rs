//! Building a vocabulary from the open corpus, and saving it.

use std::sync::Arc;

use egui::{DragValue, Ui};
use egui_plot::{Line, VLine};

use crate::app::vocabularies::VocabulariesCommand;
use crate::app::{Command, Content, Page, Question};
use crate::core::tokenizer::lookup::{Cutting, Unit};
use crate::core::vocab::build::{Built, DEFAULT_BPE_SIZE, Kind, Recipe};
use crate::ui::theme::{Tokens, Tone};
use crate::ui::widgets::{self, Scale};
use crate::ui::{Cx, icons};
use crate::words::say;
use crate::workspace::corpora::Build;
use crate::workspace::vocabularies::Vocabulary;

pub struct Builder {
    kind: Kind,
    size: usize,
    least_count: u64,
    reserved: String,
    cutting: Cutting,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            kind: Kind::Bpe,
            size: DEFAULT_BPE_SIZE,
            least_count: 1,
            reserved: String::new(),
            cutting: Cutting { unit: Unit::Word, letters_only: false },
        }
    }
}

impl Builder {
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        widgets::card(ui, |ui| self.form(ui, cx));
        for (vocabulary, colour) in cx.state.vocabularies.all.iter().rev() {
            if let Some(built) = vocabulary.built() {
                ui.push_id(vocabulary.id, |ui| result_ui(ui, cx, vocabulary, built, *colour));
            }
        }
    }

    fn form(&mut self, ui: &mut Ui, cx: Cx<'_>) {
        widgets::segmented(ui, &mut self.kind, Kind::ALL.map(|kind| (kind, cx.say(&format!("build_{}", kind.name())))));
        widgets::caption(ui, cx.say(&format!("build_about_{}", self.kind.name())));
        ui.horizontal_wrapped(|ui| {
            let (label, number) = match self.kind {
                Kind::Bpe => (cx.say("compare_size"), DragValue::new(&mut self.size).range(256..=1_000_000).speed(50)),
                _ => (cx.say("build_least"), DragValue::new(&mut self.least_count).range(1..=1_000_000).speed(0.1)),
            };
            widgets::field_label(ui, &label);
            ui.add(number).accessible_name(label);
            widgets::text_field(ui, &mut self.reserved, &cx.say("build_reserved"), 280.0);
            if self.kind == Kind::Word {
                widgets::segmented(
                    ui,
                    &mut self.cutting.unit,
                    [(Unit::Word, cx.say("format_words")), (Unit::Character, cx.say("format_characters"))],
                );
                ui.checkbox(&mut self.cutting.letters_only, cx.say("build_letters_only"));
            }
        });
        if widgets::primary_button(ui, &cx.say("build_start")).clicked()
            && let Some(corpus) = cx.state.datasets.corpus_source()
        {
            cx.send(VocabulariesCommand::Build(Build { corpus, recipe: self.recipe() }));
        }
    }

    fn recipe(&self) -> Recipe {
        let is_bpe = self.kind == Kind::Bpe;
        Recipe {
            kind: self.kind,
            least_count: if is_bpe { 0 } else { self.least_count },
            reserved: self.reserved.split_whitespace().map(str::to_owned).collect(),
            cutting: if self.kind == Kind::Word { self.cutting } else { Cutting::default() },
            size: is_bpe.then_some(self.size),
        }
    }
}

fn result_ui(ui: &mut Ui, cx: Cx<'_>, vocabulary: &Arc<Vocabulary>, built: &Built, colour: usize) {
    widgets::card(ui, |ui| {
        widgets::section_header(ui, &vocabulary.name, |ui| {
            let save = |name: String| {
                cx.send(Command::Ask(Question::save_content(&name, Content::Vocabulary(vocabulary.clone()))));
            };
            if widgets::button(ui, icons::FLOPPY_DISK, &cx.say("build_save_json")).clicked() {
                save(format!("{}.json", vocabulary.name));
            }
            if !built.frequencies.is_empty()
                && widgets::button(ui, icons::FLOPPY_DISK, &cx.say("build_save_lines")).clicked()
            {
                save(format!("{}.vocab.txt", vocabulary.name));
            }
            if widgets::button(ui, icons::TEXT_AA, &cx.say("build_try")).clicked() {
                if !cx.state.vocabularies.shown.contains(&vocabulary.id) {
                    cx.send(VocabulariesCommand::Toggle(vocabulary.id));
                }
                cx.send(Command::Show(Page::Tokenizer));
            }
        });
        widgets::caption(ui, crate::ui::pages::shelf::summary(cx, vocabulary));
        for fault in built.faults.iter().take(3) {
            widgets::banner(ui, Tone::Warning, &cx.lang.error(fault));
        }
        if let Some(asked) = built.unreached_size {
            widgets::banner(ui, Tone::Info, &say!(cx, "build_fell_short", size = built.size, asked = asked));
        }
        if built.lines_lose_a_rule() {
            widgets::banner(ui, Tone::Info, &cx.say("build_lines_lose_rule"));
        }
    });
    if !built.frequencies.is_empty() {
        frequencies_card(ui, cx, built, Tokens::of(ui).series(colour));
    }
}

fn frequencies_card(ui: &mut Ui, cx: Cx<'_>, built: &Built, colour: egui::Color32) {
    let figures = || {
        [vec![cx.say("column_token"), cx.say("column_count")]]
            .into_iter()
            .chain(built.frequencies.iter().map(|(unit, count)| vec![unit.clone(), count.to_string()]))
            .collect()
    };
    // Counts only fall, so ranks a hundredth apart draw the same line as all of them.
    let ranks = std::iter::successors(Some(1), |rank| Some(rank + 1 + rank / 100))
        .take_while(|rank| *rank < built.frequencies.len())
        .chain([built.frequencies.len()]);
    let points: Vec<_> =
        ranks.map(|rank| [rank as f64, built.frequencies[rank - 1].1 as f64].map(f64::log10)).collect();
    widgets::chart_card(
        ui,
        cx,
        &cx.say("build_frequencies"),
        figures,
        |_| {},
        |ui| {
            let cut = VLine::new("", (built.kept.max(1) as f64).log10()).color(Tokens::of(ui).warning);
            widgets::plot(ui, "frequencies", [Scale::Log; 2]).height(200.0).show(ui, |plot| {
                plot.line(Line::new("", points).color(colour).width(2.0));
                plot.vline(cut);
            });
            widgets::caption(ui, say!(cx, "build_cut", kept = built.kept, total = built.frequencies.len()));
        },
    );
}
