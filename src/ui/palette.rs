//! The command palette: every run, page and action, by typing a part of its name.

use std::path::PathBuf;

use egui::{Key, Modifiers, ScrollArea, Ui};

use super::pages::reveal::{self, Card};
use super::shortcuts::{Action, Help, keys_text};
use super::widgets::{self, ListRow};
use super::{Cx, icons, pages};
use crate::app::hosts::HostsCommand;
use crate::app::runs::{RunsCommand, Tab};
use crate::app::{Command, Page, Question};
use crate::core::{files, location};
use crate::words::{self, Lang, say};

const MOST_ROWS: f32 = 11.0;

#[derive(Default)]
pub struct Palette {
    typed: String,
    /// Among the entries that match.
    marked: usize,
}

enum Target {
    Action(Action),
    Run(PathBuf),
    Tab(Tab),
    Card(PathBuf, Card),
    Compare(PathBuf),
    Open(PathBuf),
    Server,
    Demo,
    Report,
    CheckAll(PathBuf),
    ProgramLog,
}

struct Entry {
    target: Target,
    icon: &'static str,
    name: String,
    /// Beside the name: its keys, or what it belongs to.
    remark: String,
    /// Also searched, so that no one has to change their keyboard to Chinese for it.
    english: String,
}

impl Palette {
    /// Gives what is to be open next.
    pub fn show(&mut self, ui: &mut Ui, cx: Cx<'_>) -> Help {
        // Before the field, which would move its cursor.
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let goes_down = pressed(Key::ArrowDown);
        let goes_up = pressed(Key::ArrowUp);
        let field = widgets::text_field(ui, &mut self.typed, &cx.say("palette_field"), f32::INFINITY);
        let is_submitted = widgets::submitted(ui, &field);
        if !field.has_focus() {
            field.request_focus();
        }
        let mut found = entries(ui, cx);
        found.retain(|entry| widgets::matches_filter(&format!("{} {}", entry.name, entry.english), &self.typed));
        let start = self.typed.trim().to_lowercase();
        found.sort_by_cached_key(|entry| !entry.name.to_lowercase().starts_with(&start));
        found.extend(typed_path(cx, &self.typed));
        if field.changed() {
            self.marked = 0;
        }
        self.marked = (self.marked + usize::from(goes_down)).saturating_sub(usize::from(goes_up));
        self.marked = self.marked.min(found.len().saturating_sub(1));

        let clicked = self.rows_ui(ui, cx, &found, goes_down || goes_up || field.changed());
        let mut next = Help::Palette;
        if let Some(entry) = clicked.or(is_submitted.then_some(self.marked)).and_then(|row| found.get(row)) {
            next = Help::Closed;
            entry.target.run(ui, cx, &mut next);
        }
        next
    }

    /// Gives the row that was clicked. Its height stays the same, so that the field does not jump while the user types.
    fn rows_ui(&self, ui: &mut Ui, cx: Cx<'_>, found: &[Entry], reveals_mark: bool) -> Option<usize> {
        let rows = ((ui.content_rect().height() - 200.0) / ListRow::HEIGHT).clamp(3.0, MOST_ROWS).floor();
        let height = rows * ListRow::HEIGHT;
        let mut area = ScrollArea::vertical().auto_shrink(false).max_height(height).min_scrolled_height(height);
        if reveals_mark {
            area = area.vertical_scroll_offset((self.marked as f32 + 2.0 - rows).max(0.0) * ListRow::HEIGHT);
        }
        let mut clicked = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ListRow::HEIGHT, found.len(), |ui, visible| {
            if found.is_empty() {
                widgets::caption(ui, cx.say("filter_no_match"));
            }
            for (row, entry) in found.iter().enumerate().take(visible.end).skip(visible.start) {
                let name = &entry.name;
                let value = &entry.remark;
                let selected = row == self.marked;
                if (ListRow { name, value, selected, icon: Some(entry.icon), ..ListRow::default() }).show(ui).clicked()
                {
                    clicked = Some(row);
                }
            }
        });
        clicked
    }
}

/// Offers to open what is typed, if that looks like a path.
fn typed_path(cx: Cx<'_>, typed: &str) -> Option<Entry> {
    let path = files::typed_path(typed);
    let is_on_host = location::host_of(&path).is_some() && !typed.contains(": ");
    let is_path = is_on_host || path.is_absolute() || typed.contains(std::path::is_separator);
    is_path.then(|| Entry {
        name: say!(cx, "home_open_recent", path = path.clone()),
        target: Target::Open(path),
        icon: icons::FOLDER_OPEN,
        remark: String::new(),
        english: String::new(),
    })
}

fn entries(ui: &Ui, cx: Cx<'_>) -> Vec<Entry> {
    let runs = &cx.state.runs;
    let worded = |target, icon, key: &str, remark: &str| Entry {
        target,
        icon,
        name: cx.say(key),
        remark: remark.to_owned(),
        english: Lang::English.say(key),
    };
    let mut entries = Vec::new();
    for (path, entry) in &runs.all {
        let status = cx.state.curves.status(path);
        let state_in = |lang: Lang| match status.and_then(|status| status.diverged_at) {
            Some(step) => Some(say!(lang, "status_diverged_badge", step = step)),
            None => Some(words::curves::activity(lang, status?.activity?)),
        };
        entries.push(Entry {
            target: Target::Run(path.clone()),
            icon: icons::CUBE,
            name: cx.run_name(&entry.run),
            remark: state_in(cx.lang).unwrap_or_default(),
            english: state_in(Lang::English).unwrap_or_default(),
        });
    }
    if let Some(run) = runs.selected().map(|entry| &entry.run) {
        for tab in runs.tabs() {
            entries.push(worded(Target::Tab(tab), icons::CARET_RIGHT, &pages::tab_key(tab, run), &run.name));
        }
        if !run.checkpoints.is_empty() && !run.layout.is_transformers() && runs.tabs().contains(&Tab::Choice) {
            entries.push(worded(Target::Card(run.path.clone(), Card::Replay), icons::PLAY, "replay_title", &run.name));
            entries.push(worded(
                Target::Card(run.path.clone(), Card::Commands),
                icons::PLAY,
                "command_robot",
                &run.name,
            ));
        }
        entries.push(worded(Target::Report, icons::FILE_TEXT, "report_button", &run.name));
        if !run.checkpoints.is_empty() {
            entries.push(worded(
                Target::CheckAll(run.path.clone()),
                icons::CHECK_CIRCLE,
                "findings_check_all",
                &run.name,
            ));
        }
    }
    for action in Action::all().filter(|action| !matches!(action, Action::ShowPalette)) {
        let name_in = |lang: Lang| match action {
            Action::SwitchTheme => lang.say("palette_theme"),
            _ => action.label(Cx { lang, ..cx }),
        };
        entries.push(Entry {
            target: Target::Action(action),
            icon: action.icon(ui),
            name: name_in(cx.lang),
            remark: keys_text(ui, action.shortcut(ui)),
            english: name_in(Lang::English),
        });
    }
    entries.push(worded(Target::Server, icons::HARD_DRIVES, "hosts_title", ""));
    entries.push(worded(Target::Demo, icons::PLAY, "welcome_demo", ""));
    entries.push(worded(Target::ProgramLog, icons::FILE_TEXT, "program_log_title", ""));
    for (path, entry) in runs.all.iter().filter(|(path, _)| !runs.is_shown(path)) {
        let name_in = |lang: Lang| say!(lang, "palette_compare", name = cx.run_name(&entry.run));
        entries.push(Entry {
            target: Target::Compare(path.clone()),
            icon: icons::GIT_DIFF,
            name: name_in(cx.lang),
            remark: runs.selected().map(|selected| selected.run.name.clone()).unwrap_or_default(),
            // The command that does the same is `diff`.
            english: name_in(Lang::English) + " diff",
        });
    }
    for path in &cx.state.settings.recent {
        entries.push(Entry {
            target: Target::Open(path.clone()),
            icon: icons::CLOCK_COUNTER_CLOCKWISE,
            name: files::name(path),
            remark: path.parent().unwrap_or(path).display().to_string(),
            english: String::new(),
        });
    }
    entries
}

impl Target {
    fn run(&self, ui: &Ui, cx: Cx<'_>, help: &mut Help) {
        if matches!(self, Self::Run(_) | Self::Tab(_) | Self::Card(..) | Self::Compare(_) | Self::CheckAll(_)) {
            cx.send(Command::Show(Page::Runs));
        }
        match self {
            Self::Action(action) => action.run(ui, cx, help),
            Self::Run(path) => cx.send(RunsCommand::Select(path.clone())),
            Self::Tab(tab) => cx.send(RunsCommand::Show(*tab)),
            Self::Card(run, card) => {
                cx.send(RunsCommand::Show(card.tab()));
                reveal::ask(ui, run, *card);
            }
            Self::Compare(run) => {
                cx.send(RunsCommand::Tick(run.clone()));
                cx.send(RunsCommand::Show(Tab::Parameters));
            }
            Self::Open(path) => cx.send(Command::Open(path.clone())),
            Self::Server => cx.send(HostsCommand::Browse(Question::open_anything(), None)),
            Self::Demo => cx.send(Command::OpenDemo),
            Self::Report => cx.send(pages::report_of_compared(cx)),
            Self::CheckAll(run) => {
                cx.send(RunsCommand::Show(Tab::Checkpoints));
                cx.send(Command::CheckAll(run.clone()));
            }
            Self::ProgramLog => *help = Help::Log,
        }
    }
}
