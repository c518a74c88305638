//! How the corpus is understood: the choices, and the first documents under them.

use std::path::Path;

use egui::Ui;

use crate::app::chats::ChatsCommand;
use crate::app::datasets::DatasetsCommand;
use crate::app::vocabularies::VocabulariesCommand;
use crate::app::{Command, Question, Wanted};
use crate::core::corpus::{CorpusOptions, Document, Sample};
use crate::core::files;
use crate::ui::pages::chat_template;
use crate::ui::theme::Tone;
use crate::ui::widgets::{self, ListRow};
use crate::ui::{Cx, icons};
use crate::words::{say, text};
use crate::workspace::vocabularies::VocabularyId;

const ENCODINGS: [&str; 8] =
    ["UTF-8", "GBK", "Big5", "Shift_JIS", "EUC-KR", "windows-1252", "windows-1251", "UTF-16LE"];

pub fn choices(ui: &mut Ui, cx: Cx<'_>) {
    let datasets = &cx.state.datasets;
    let vocabularies = &cx.state.vocabularies;
    let set = |options: CorpusOptions| cx.send(DatasetsCommand::SetOptions(options));
    ui.horizontal_wrapped(|ui| {
        let named = |label: &str, text: &str| say!(cx, "labelled", label = cx.say(label), text = text);
        let current = datasets.counted_with.and_then(|id| vocabularies.get(id));
        vocabulary_picker(ui, cx, current.map(|(vocabulary, _)| vocabulary.name.as_str()));
        if datasets.has_chats() {
            chat_template::picker(ui, cx, current.map(|(vocabulary, _)| vocabulary));
        }
        let encoding = named("reading_encoding", datasets.options.encoding.as_deref().unwrap_or(ENCODINGS[0]));
        if let Some(name) = widgets::picker(
            ui,
            &cx.say("reading_encoding"),
            &encoding,
            ENCODINGS.map(|name| (name, named("reading_encoding", name))),
        ) {
            set(CorpusOptions { encoding: Some(name.to_owned()), ..datasets.options.clone() });
        }
        let Some(preview) = datasets.preview.value() else { return };
        if !preview.fields.is_empty() {
            let shown = preview
                .field
                .as_ref()
                .map_or_else(|| cx.say("reading_pick_field"), |field| named("reading_field", field));
            let fields = preview.fields.iter().map(|field| (field.clone(), named("reading_field", field)));
            if let Some(field) = widgets::picker(ui, &cx.say("reading_field"), &shown, fields) {
                set(CorpusOptions { field: Some(field), ..datasets.options.clone() });
            }
        }
        let mut document = datasets.options.document;
        let all = Document::ALL.map(|document| (document, cx.say(&format!("reading_by_{}", document.name()))));
        if preview.has_plain_text && widgets::segmented(ui, &mut document, all) {
            set(CorpusOptions { document, ..datasets.options.clone() });
        }
    });
}

/// What the corpus can be counted with.
enum Counter<'a> {
    Characters,
    Loaded(VocabularyId),
    /// The folder of an open model.
    Model(&'a Path),
    Another,
}

impl Counter<'_> {
    fn choose(self, cx: Cx<'_>) {
        match self {
            Self::Characters => cx.send(DatasetsCommand::CountWith(None)),
            Self::Loaded(id) => cx.send(DatasetsCommand::CountWith(Some(id))),
            Self::Model(folder) => cx.send(VocabulariesCommand::OpenForCorpus(folder.to_owned())),
            Self::Another => {
                let open = |path| VocabulariesCommand::OpenForCorpus(path).into();
                cx.send(Command::Ask(Question::new("shelf_open_title", Wanted::Either, open)));
            }
        }
    }
}

fn vocabulary_picker(ui: &mut Ui, cx: Cx<'_>, current: Option<&str>) {
    let named = |text: &str| say!(cx, "labelled", label = cx.say("column_vocabulary"), text = text);
    let by_character = named(&cx.say("format_characters"));
    let shown = current.map_or(by_character.clone(), named);
    let mut counters = vec![(Counter::Characters, by_character)];
    counters.extend(cx.state.vocabularies.each().map(|loaded| (Counter::Loaded(loaded.id), named(&loaded.name))));
    counters.extend(open_models(cx));
    counters.push((Counter::Another, cx.say("reading_add_vocabulary")));
    if let Some(counter) = widgets::picker(ui, &cx.say("column_vocabulary"), &shown, counters) {
        counter.choose(cx);
    }
}

/// Those that hold a tokenizer which is not loaded yet.
fn open_models(cx: Cx<'_>) -> Vec<(Counter<'_>, String)> {
    let mut models = Vec::new();
    for entry in cx.state.runs.all.values() {
        let Some(saved) = entry.run.newest_finished().filter(|saved| saved.has_tokenizer()) else { continue };
        let mut loaded_files = cx.state.vocabularies.each().filter_map(|loaded| loaded.path.as_ref());
        if !loaded_files.any(|file| file.starts_with(&saved.path)) {
            let name = say!(cx, "reading_tokenizer_of", name = cx.run_name(&entry.run));
            models.push((Counter::Model(&saved.path), name));
        }
    }
    models
}

/// Without a vocabulary each character counts as a token, which must not be taken for a model's count.
pub fn characters_banner(ui: &mut Ui, cx: Cx<'_>) {
    let mut models = open_models(cx);
    if models.len() > 1 {
        return widgets::banner_with(ui, Tone::Info, &cx.say("reading_counts_characters"), |ui| {
            let name = cx.say("reading_choose_tokenizer");
            if let Some(counter) = widgets::picker(ui, &name, &name, models) {
                counter.choose(cx);
            }
        });
    }
    let (counter, name) = models.pop().unwrap_or_else(|| (Counter::Another, cx.say("reading_add_vocabulary")));
    widgets::banner_with(ui, Tone::Info, &cx.say("reading_counts_characters"), |ui| {
        if ui.button(name).clicked() {
            counter.choose(cx);
        }
    });
}

/// The first documents and the longest, each of which opens in the playground.
pub fn preview(ui: &mut Ui, cx: Cx<'_>) {
    let datasets = &cx.state.datasets;
    let Some(Ok(samples)) = datasets.preview.value().map(|preview| &preview.documents) else { return };
    widgets::titled_card(ui, &cx.say("reading_preview"), |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for sample in samples {
            sample_ui(ui, cx, sample, &say!(cx, "reading_row", line = sample.line));
        }
        if let Some(longest) = datasets.count.value().and_then(|figures| figures.stats.longest.as_ref()) {
            ui.add_space(8.0);
            let file = files::name(&longest.sample.file);
            let line = longest.sample.line;
            widgets::caption(ui, say!(cx, "reading_longest", file = file, line = line));
            ui.add_space(2.0);
            sample_ui(ui, cx, &longest.sample, &say!(cx, "tokens_count", count = longest.tokens));
        }
        ui.add_space(8.0);
        widgets::caption(ui, cx.say("reading_sample_hint"));
    });
}

fn sample_ui(ui: &mut Ui, cx: Cx<'_>, sample: &Sample, value: &str) {
    let name = text::printable(&sample.excerpt.replace('\n', "↵"));
    let icon = if sample.is_chat { icons::CHAT } else { icons::FILE_TEXT };
    if (ListRow { name: &name, icon: Some(icon), value, ..ListRow::default() }).show(ui).clicked() {
        cx.send(ChatsCommand::OpenSample(sample.clone()));
    }
}
