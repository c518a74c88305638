//! Each task as the policy receives it, with the lost part struck out.

use egui::text::LayoutJob;
use egui::{FontId, Stroke, TextEdit, TextFormat, Ui};

use crate::app::playground::PlaygroundCommand;
use crate::app::prompts::PromptsCommand;
use crate::app::vocabularies::VocabulariesCommand;
use crate::app::{Command, Page, Question, Wanted};
use crate::core::hub;
use crate::core::prompts::{Prompt, TextUse, TokenizedPrompt};
use crate::core::run::Run;
use crate::ui::theme::{BODY, ROW, Tokens, Tone};
use crate::ui::{Cx, icons, widgets};
use crate::words::{findings, say, tokens};
use crate::workspace::prompts::Prompted;

/// Tasks on one page, and tokens of one task; more would slow every frame.
const PAGE: usize = 40;
const MOST_TOKENS: usize = 2000;

pub fn show(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    let Some(answer) = widgets::ready(ui, cx, cx.state.prompts.all.outcome()) else {
        if cx.state.prompts.all.error().is_some() {
            ui.horizontal(|ui| tokenizer_buttons(ui, cx, run));
        }
        return;
    };
    match (&answer.prompted, &answer.text_use) {
        (Some(prompted), _) => widgets::scrolled(ui, "prompts", |ui| ready_ui(ui, cx, run, prompted)),
        (None, TextUse::Tokenized(recipe)) => {
            let name = recipe.tokenizer.clone();
            let run_path = run.path.clone();
            widgets::empty_state(
                ui,
                icons::TEXT_AA,
                &cx.say("prompts_no_tokenizer"),
                &say!(cx, "prompts_no_tokenizer_detail", name = &name),
                |ui| {
                    if name.contains('/')
                        && hub::is_repository_name(&name)
                        && widgets::primary_button(ui, &cx.say("prompts_download")).clicked()
                    {
                        cx.send(PromptsCommand::Download { run: run_path, name });
                    }
                    tokenizer_buttons(ui, cx, run);
                },
            );
        }
        (None, other) => widgets::empty_state(
            ui,
            icons::TEXT_AA,
            &findings::without_prompts(cx.lang, other).unwrap_or_default(),
            "",
            |_| {},
        ),
    }
}

fn trial_field() -> egui::Id {
    egui::Id::unique("trial task")
}

fn tokenizer_buttons(ui: &mut Ui, cx: Cx<'_>, run: &Run) {
    if widgets::button(ui, icons::FOLDER_OPEN, &cx.say("prompts_choose")).clicked() {
        let folder = run.path.clone();
        let choose = move |path| PromptsCommand::UseTokenizer { run: folder.clone(), path }.into();
        cx.send(Command::Ask(Question::new("shelf_open_title", Wanted::Either, choose).near(&run.path)));
    }
    if cx.state.prompts.has_chosen_tokenizer()
        && widgets::icon_button(ui, icons::X, &cx.say("prompts_forget_tokenizer")).clicked()
    {
        cx.send(PromptsCommand::ForgetTokenizer { run: run.path.clone() });
    }
}

fn ready_ui(ui: &mut Ui, cx: Cx<'_>, run: &Run, prompted: &Prompted) {
    let prompts = &prompted.prompts;
    if prompted.budget.side_is_assumed {
        widgets::banner(ui, Tone::Info, &cx.say("prompts_side_assumed"));
    }
    widgets::card(ui, |ui| {
        widgets::section_header(ui, &findings::budget(cx.lang, prompted.budget), |ui| tokenizer_buttons(ui, cx, run));
        let mut text = cx.state.prompts.trial_text.clone();
        let hint = cx.say("prompts_try");
        let edit = TextEdit::multiline(&mut text)
            .id(trial_field())
            .hint_text(hint.clone())
            .frame(widgets::field_frame(ui))
            .desired_rows(2)
            .desired_width(f32::INFINITY);
        let field = ui.add(edit).accessible_name(&hint);
        widgets::focus_ring(ui, &field);
        if !text.is_empty()
            && let Some(trial) = widgets::ready(ui, cx, cx.state.prompts.trial.outcome())
            && let Some(prompt) = trial.prompted.as_ref().and_then(|tried| tried.prompts.first())
        {
            prompt_ui(ui, cx, prompted, prompt, None);
        }
        if field.changed() {
            cx.send(PromptsCommand::Try(text));
        }
    });
    if prompts.is_empty() {
        return super::dataset::show(ui, cx, run);
    }
    let cut = prompted.cut_count;
    ui.label(widgets::heavy(ui, say!(cx, "prompts_tasks", count = prompts.len(), cut = cut), BODY));
    let id = ui.make_persistent_id(("page", &run.path));
    let top = ui.min_rect().with_max_y(ui.min_rect().top());
    let first = ui.data(|data| data.get_temp(id)).filter(|first| *first < prompts.len()).unwrap_or(0);
    for &index in prompted.cut_first.iter().skip(first).take(PAGE) {
        let prompt = &prompts[index];
        ui.push_id(index, |ui| widgets::card(ui, |ui| prompt_ui(ui, cx, prompted, prompt, Some(top))));
    }
    ui.horizontal(|ui| {
        for (key, other) in [
            ("prompts_previous", first.checked_sub(PAGE)),
            ("prompts_next", Some(first + PAGE).filter(|next| *next < prompts.len())),
        ] {
            if let Some(other) = other
                && ui.button(cx.say(key)).clicked()
            {
                ui.data_mut(|data| data.insert_temp(id, other));
                ui.scroll_to_rect(top, None);
            }
        }
    });
}

/// `editor` is where a task of the dataset can be rewritten.
fn prompt_ui(ui: &mut Ui, cx: Cx<'_>, prompted: &Prompted, prompt: &Prompt, editor: Option<egui::Rect>) {
    let limit = prompted.budget.max_length;
    let is_cut = prompt.worst.is_cut();
    let (tone, key) = match (is_cut, prompt.best.as_ref().map(TokenizedPrompt::is_cut)) {
        (false, _) => (Tone::Good, "prompts_fits"),
        (true, Some(false)) => (Tone::Warning, "prompts_may_be_cut"),
        (true, _) => (Tone::Error, "prompts_is_cut"),
    };
    let budget = |ui: &mut Ui| {
        widgets::badge(ui, &cx.say(key), tone);
        widgets::progress_bar(
            ui,
            prompt.worst.encoding.ids.len() as f32 / limit.max(1) as f32,
            64.0,
            Tokens::of(ui).tone(tone),
        );
        widgets::clipped(ui, widgets::toned(ui, findings::tokens_used(cx.lang, prompt, limit), Tone::Weak));
    };
    egui::Sides::new().height(ROW).shrink_left().show(ui, budget, |ui| {
        if widgets::icon_button(ui, icons::TEXT_AA, &cx.say("prompts_to_playground")).clicked() {
            let vocabulary = prompted.tokenizer_file.clone().map(|path| VocabulariesCommand::Open(path).into());
            let opening =
                [PlaygroundCommand::SetText(prompt.worst.text.clone()).into(), Command::Show(Page::Tokenizer)];
            cx.send(Command::Several(vocabulary.into_iter().chain(opening).collect()));
        }
        match editor {
            Some(editor) if ui.button(cx.say("prompts_rewrite")).clicked() => {
                cx.send(PromptsCommand::Try(prompt.task.clone()));
                ui.scroll_to_rect(editor, None);
                ui.memory_mut(|memory| memory.request_focus(trial_field()));
            }
            Some(_) => {}
            None => widgets::copy_button(ui, cx, || prompt.task.clone()),
        }
    });
    if let Some(best) = &prompt.best {
        widgets::caption(ui, cx.say("prompts_best"));
        tokens_ui(ui, best);
        widgets::caption(ui, cx.say("prompts_worst"));
    }
    tokens_ui(ui, &prompt.worst);
}

fn tokens_ui(ui: &mut Ui, tokenized: &TokenizedPrompt) {
    let colours = Tokens::of(ui);
    let mut job = LayoutJob::default();
    let mut shown_to = 0;
    for (index, (id, range)) in
        tokenized.encoding.ids.iter().zip(&tokenized.encoding.offsets).enumerate().take(MOST_TOKENS)
    {
        // Tokens that split a character share its range.
        let text = match tokenized.text.get(range.start.max(shown_to)..range.end).filter(|_| !range.is_empty()) {
            Some(own) => own.split(' ').map(|word| tokens::visible(word.as_bytes())).collect::<Vec<_>>().join(" "),
            None => tokenized.added.get(id).cloned().unwrap_or_default(),
        };
        shown_to = shown_to.max(range.end);
        let is_lost = tokenized.lost.contains(&index);
        let mut format = TextFormat::simple(FontId::monospace(BODY), colours.strong);
        format.background = colours.tint(
            if is_lost { colours.error } else { colours.series(0) },
            if job.sections.len() % 2 == 0 { 0.1 } else { 0.26 },
        );
        if is_lost {
            format.color = colours.normal;
            format.strikethrough = Stroke::new(1.0, colours.error);
        }
        if !text.is_empty() {
            job.append(&text, 0.0, format);
        }
    }
    job.wrap.max_width = ui.available_width();
    ui.label(job);
}
