//! How the corpus is understood: the choices, and the first documents under them.

use egui::Ui;

use crate::app::chats::ChatsCommand;
use crate::app::datasets::DatasetsCommand;
use crate::core::corpus::{CorpusOptions, Document, Sample};
use crate::core::files;
use crate::ui::pages::chat_template;
use crate::ui::widgets::{self, ListRow};
use crate::ui::{Cx, icons};
use crate::words::{say, text};

const ENCODINGS: [&str; 8] =
    ["UTF-8", "GBK", "Big5", "Shift_JIS", "EUC-KR", "windows-1252", "windows-1251", "UTF-16LE"];

pub fn choices(ui: &mut Ui, cx: Cx<'_>) {
    let datasets = &cx.state.datasets;
    let vocabularies = &cx.state.vocabularies;
    let set = |options: CorpusOptions| cx.send(DatasetsCommand::SetOptions(options));
    ui.horizontal_wrapped(|ui| {
        let named = |label: &str, text: &str| say!(cx, "labelled", label = cx.say(label), text = text);
        let by_character = named("column_vocabulary", &cx.say("format_characters"));
        let current = datasets.counted_with.and_then(|id| vocabularies.get(id));
        let shown =
            current.map_or(by_character.clone(), |(vocabulary, _)| named("column_vocabulary", &vocabulary.name));
        let loaded =
            vocabularies.each().map(|vocabulary| (Some(vocabulary.id), named("column_vocabulary", &vocabulary.name)));
        if let Some(id) =
            widgets::picker(ui, &cx.say("column_vocabulary"), &shown, [(None, by_character)].into_iter().chain(loaded))
        {
            cx.send(DatasetsCommand::CountWith(id));
        }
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
