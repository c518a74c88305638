//! Opening paths and the demo, and remembering what is open for the next start.

use std::path::{Path, PathBuf};

use super::runs::{RunsCommand, Tab};
use super::settings::spelled;
use super::tasks::Label;
use super::{Command, Launch, Notice, Page, State, demo};
use crate::core::error::{Cause, Error};
use crate::core::files;
use crate::core::open::{self, Opened};
use crate::core::run::{self, Place};

impl State {
    pub(super) fn launch(&mut self, launch: Launch) {
        let Launch { paths, demo, page, .. } = launch;
        if paths.is_empty() && !demo {
            self.restore();
        }
        let home = self.environment.home.clone();
        page_commands(page.as_deref()).into_iter().for_each(|command| self.apply(command));
        // One errand, so that the paths open in their order and `--page` has the last word.
        self.errand(Label("job_opening", String::new()), move |_| {
            let mut commands = Vec::new();
            if demo {
                commands.push(Command::PresentDemo(demo::unpack(&home)?));
            }
            commands.extend(paths.into_iter().map(look_at).chain(page_commands(page.as_deref())));
            Ok(Command::Several(commands))
        });
    }

    fn restore(&mut self) {
        let stored = self.settings.clone();
        for root in stored.run_folders {
            self.runs.watch(&Place { root, checkpoint: None, layout: None }, &self.jobs);
        }
        let selection = stored.selected_run.map(|run| Command::Runs(RunsCommand::Select(run.into())));
        selection.into_iter().chain(page_commands(stored.page.as_deref())).for_each(|command| self.apply(command));
    }

    pub(super) fn remember(&mut self) {
        // The demo is a visit: it leaves what was open before for the next start.
        let demo = demo::folder(&self.environment.home);
        let is_own = |path: &&Path| !path.starts_with(&demo);
        let folders = || self.runs.folders.iter().map(|folder| folder.root.as_path());
        if folders().all(|root| is_own(&root)) || folders().any(|root| is_own(&root)) {
            self.settings.run_folders = folders().filter(is_own).map(Path::to_owned).collect();
            self.settings.selected_run = self.runs.selected_path().filter(is_own).map(spelled);
            self.settings.page =
                Some(if self.page == Page::Runs { self.runs.tab.name() } else { self.page.name() }.to_owned());
        }
        self.store.keep(&self.settings);
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        self.notice = None;
        self.errand(Label("job_opening", files::name(&path)), move |_| Ok(look_at(path)));
    }

    pub(super) fn await_folder(&mut self, path: PathBuf) {
        self.notice = None;
        self.errand(Label("job_opening", files::name(&path)), move |_| {
            Ok(Command::Present(path.clone(), Opened::Runs(run::locate(&path))))
        });
    }

    pub(super) fn present(&mut self, path: &Path, opened: Opened) {
        if !path.starts_with(demo::folder(&self.environment.home)) {
            self.settings.note_recent(path);
        }
        match opened {
            Opened::Runs(place) => {
                self.page = Page::Runs;
                self.runs.apply(RunsCommand::Watch(place), &self.jobs);
            }
        }
    }

    pub(super) fn open_demo(&mut self) {
        let home = self.environment.home.clone();
        self.errand(Label("job_opening", String::new()), move |_| demo::unpack(&home).map(Command::PresentDemo));
    }

    pub(super) fn present_demo(&mut self, folder: &Path) {
        self.runs.watch(&Place { root: folder.join(demo::RUNS), checkpoint: None, layout: None }, &self.jobs);
        self.runs.apply(RunsCommand::Select(folder.join(demo::FIRST_RUN)), &self.jobs);
    }
}

fn look_at(path: PathBuf) -> Command {
    let path = files::absolute(&path);
    match open::identify(&path) {
        Ok(opened) => Command::Present(path, opened),
        Err(Error { cause: Cause::NotFound, .. }) if path.extension().is_none() => {
            Command::Notify(Some(Notice::Missing(path)))
        }
        Err(error) => Command::Notify(Some(Notice::Failed(error))),
    }
}

fn page_commands(name: Option<&str>) -> Vec<Command> {
    let is_named = |own: &str| name.is_some_and(|name| name.eq_ignore_ascii_case(own));
    match Tab::ALL.into_iter().find(|tab| is_named(tab.name())) {
        Some(tab) => vec![Command::Show(Page::Runs), Command::Runs(RunsCommand::Show(tab))],
        None => Page::ALL.into_iter().filter(|page| is_named(page.name())).map(Command::Show).collect(),
    }
}
