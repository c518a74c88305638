//! What can be done from anywhere. An action owns its label, icon and keys, so buttons and help cannot disagree.

use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::{Cx, icons};
use crate::app::runs::{RunsCommand, Tab};
use crate::app::{Command, Page, Question, Theme};
use crate::words::Lang;

/// Which dialog is open, of those that can be opened from anywhere.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Help {
    #[default]
    Closed,
    Shortcuts,
    Log,
    Alerts,
    Palette,
}

#[derive(Clone, Copy)]
pub enum Action {
    Show(Page),
    Open,
    ShowPalette,
    Home,
    NextRun,
    PreviousRun,
    NextTab,
    PreviousTab,
    SwitchLanguage,
    SwitchTheme,
    ShowAlerts,
    ListShortcuts,
}

impl Action {
    pub fn all() -> impl Iterator<Item = Self> {
        let rest = [
            Self::Home,
            Self::NextRun,
            Self::PreviousRun,
            Self::NextTab,
            Self::PreviousTab,
            Self::SwitchLanguage,
            Self::SwitchTheme,
            Self::ShowAlerts,
            Self::ListShortcuts,
        ];
        [Self::Open, Self::ShowPalette].into_iter().chain(Page::ALL.map(Self::Show)).chain(rest)
    }

    pub fn label(self, cx: Cx<'_>) -> String {
        match self {
            Self::Show(page) => cx.say(&format!("page_{}", page.name())),
            Self::Open => cx.say("action_open"),
            Self::ShowPalette => cx.say("palette_title"),
            Self::Home => cx.say("action_home"),
            Self::NextRun => cx.say("action_next_run"),
            Self::PreviousRun => cx.say("action_previous_run"),
            Self::NextTab => cx.say("action_next_tab"),
            Self::PreviousTab => cx.say("action_previous_tab"),
            Self::SwitchLanguage => other_language(cx.lang).say("language_name"),
            Self::SwitchTheme => cx.say("action_theme"),
            Self::ShowAlerts => cx.say("alerts_title"),
            Self::ListShortcuts => cx.say("action_shortcuts"),
        }
    }

    pub fn icon(self, ui: &Ui) -> &'static str {
        match self {
            Self::Show(Page::Runs) => icons::CHART_LINE,
            Self::Show(Page::Tokenizer) => icons::TEXT_AA,
            Self::Show(Page::Vocabularies) => icons::BOOKS,
            Self::Show(Page::Datasets) => icons::DATABASE,
            Self::Show(Page::Determinism) => icons::GIT_DIFF,
            Self::Open => icons::FOLDER_OPEN,
            Self::ShowPalette => icons::MAGNIFYING_GLASS,
            Self::Home => icons::HOUSE,
            Self::NextRun => icons::CARET_DOWN,
            Self::PreviousRun => icons::CARET_UP,
            Self::NextTab => icons::CARET_RIGHT,
            Self::PreviousTab => icons::CARET_LEFT,
            Self::SwitchLanguage => icons::TRANSLATE,
            Self::SwitchTheme if ui.visuals().dark_mode => icons::SUN,
            Self::SwitchTheme => icons::MOON,
            Self::ShowAlerts => icons::BELL,
            Self::ListShortcuts => icons::KEYBOARD,
        }
    }

    pub fn shortcut(self, ui: &Ui) -> KeyboardShortcut {
        let command = |key| KeyboardShortcut::new(Modifiers::COMMAND, key);
        let command_with = |modifier, key| KeyboardShortcut::new(Modifiers::COMMAND | modifier, key);
        // A MacBook has no Home, Page Up or Page Down, so it gets the keys of its browsers.
        let is_mac = ui.os().is_mac();
        match self {
            Self::Home if is_mac => command_with(Modifiers::SHIFT, Key::H),
            Self::NextTab if is_mac => command_with(Modifiers::ALT, Key::ArrowRight),
            Self::PreviousTab if is_mac => command_with(Modifiers::ALT, Key::ArrowLeft),
            Self::Show(page) => command([Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5][page as usize]),
            Self::Open => command(Key::O),
            Self::ShowPalette => command(Key::K),
            Self::Home => KeyboardShortcut::new(Modifiers::ALT, Key::Home),
            Self::NextRun => KeyboardShortcut::new(Modifiers::ALT, Key::ArrowDown),
            Self::PreviousRun => KeyboardShortcut::new(Modifiers::ALT, Key::ArrowUp),
            Self::NextTab => command(Key::PageDown),
            Self::PreviousTab => command(Key::PageUp),
            Self::SwitchLanguage => command(Key::L),
            Self::SwitchTheme => command(Key::T),
            Self::ShowAlerts => command(Key::Comma),
            Self::ListShortcuts => KeyboardShortcut::new(Modifiers::NONE, Key::F1),
        }
    }

    pub fn run(self, ui: &Ui, cx: Cx<'_>, help: &mut Help) {
        let runs = &cx.state.runs;
        let step_run = |by| {
            let paths: Vec<_> = runs.all.keys().collect();
            if let Some(path) = neighbour(&paths, |path| Some(path.as_path()) == runs.selected_path(), by) {
                cx.send(RunsCommand::Select(path.clone()));
            }
        };
        let step_tab = |by| {
            if let Some(tab) = neighbour(&runs.tabs(), |tab: &Tab| *tab == runs.shown_tab(), by) {
                cx.send(RunsCommand::Show(tab));
            }
        };
        match self {
            Self::Show(page) => cx.send(Command::Show(page)),
            Self::Open => cx.send(Command::Ask(Question::open_anything())),
            Self::Home => cx.send(Command::Several(vec![Command::Show(Page::Runs), RunsCommand::ShowHome.into()])),
            Self::NextRun => step_run(1),
            Self::PreviousRun => step_run(-1),
            Self::NextTab => step_tab(1),
            Self::PreviousTab => step_tab(-1),
            Self::SwitchLanguage => cx.send(Command::SetLanguage(other_language(cx.lang))),
            Self::SwitchTheme => {
                cx.send(Command::SetTheme(if ui.visuals().dark_mode { Theme::Light } else { Theme::Dark }))
            }
            Self::ShowPalette => *help = if *help == Help::Palette { Help::Closed } else { Help::Palette },
            Self::ShowAlerts => *help = Help::Alerts,
            Self::ListShortcuts => *help = if *help == Help::Closed { Help::Shortcuts } else { Help::Closed },
        }
    }
}

pub fn handle(ui: &Ui, cx: Cx<'_>, help: &mut Help) {
    for action in Action::all() {
        let keys = action.shortcut(ui);
        if ui.input_mut(|input| input.consume_shortcut(&keys)) {
            action.run(ui, cx, help);
        }
    }
}

/// By the keys' names, because the bundled fonts lack some of the symbols that egui would choose on a Mac.
pub fn keys_text(ui: &Ui, keys: KeyboardShortcut) -> String {
    keys.format(&egui::ModifierNames::NAMES, ui.os().is_mac())
}

fn other_language(lang: Lang) -> Lang {
    Lang::ALL[(lang as usize + 1) % Lang::ALL.len()]
}

/// The item `by` places from the current one, going round at the ends.
fn neighbour<T: Copy>(items: &[T], is_current: impl Fn(&T) -> bool, by: isize) -> Option<T> {
    let index = items.iter().position(is_current)?;
    Some(items[(index as isize + by).rem_euclid(items.len() as isize) as usize])
}
