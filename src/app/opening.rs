//! Opening paths and the demo, and remembering what is open for the next start.

use std::path::{Path, PathBuf};

use super::datasets::DatasetsCommand;
use super::determinism::DeterminismCommand;
use super::playground::PlaygroundCommand;
use super::runs::{HOME, RunsCommand, Tab};
use super::settings::settings_key;
use super::tasks::Label;
use super::{Command, Launch, Notice, Page, State, demo};
use crate::core::determinism::Input;
use crate::core::error::{Cause, Error};
use crate::core::job::Job;
use crate::core::open::Opened;
use crate::core::run::SearchRoot;
use crate::core::{files, location};
use crate::workspace::Workspace;
use crate::workspace::datasets::{Data, DataAt};
use crate::workspace::resolve::{FolderToFollow, Identified, Identify};

impl State {
    pub(super) fn launch(&mut self, launch: Launch) {
        let Launch { paths, demo, page, .. } = launch;
        if paths.is_empty() && !demo {
            self.restore();
        }
        self.hosts.unopened.clone_from(&paths);
        let home = self.environment.home.clone();
        let workspace = self.jobs.workspace.clone();
        for command in page_commands(page.as_deref()) {
            self.apply(command);
        }
        // One task, so that the paths open in their order and `--page` has the last word.
        self.spawn_task(Label("job_opening", String::new()), move |job| {
            let mut commands = Vec::new();
            if demo {
                commands.push(Command::PresentDemo(demo::unpack(&home)?));
            }
            commands.extend(
                paths.into_iter().map(|path| look_at(&workspace, path, job)).chain(page_commands(page.as_deref())),
            );
            Ok(Command::Several(commands))
        });
    }

    fn restore(&mut self) {
        let stored = self.settings.clone();
        for root in stored.run_folders {
            self.runs.watch(&SearchRoot { folder: root, checkpoint: None, layout: None }, &self.jobs);
        }
        self.unopened_vocabularies.clone_from(&stored.vocabularies);
        self.open_vocabularies(stored.vocabularies);
        if let Some(path) = stored.dataset {
            self.open_dataset(path.into());
        }
        self.comparison.restore(stored.compared_corpora);
        match stored.dumps.as_slice() {
            [results] => self.determinism.results = Some(results.clone()),
            [target, golden] => self.determinism.dumps = [target, golden].map(|path| Some(path.clone())),
            _ => {}
        }
        self.determinism.excluded = stored.excluded_calls;
        let selection = stored.selected_run.map(|run| Command::Runs(RunsCommand::Select(run.into())));
        for command in selection.into_iter().chain(page_commands(stored.page.as_deref())) {
            self.apply(command);
        }
    }

    /// Opens what was remembered on a host that could not be reached at the start.
    pub(super) fn restore_from(&mut self, host: &str) {
        let is_there = |path: &Path| location::host_of(path) == Some(host);
        self.open_vocabularies(self.unopened_vocabularies.iter().filter(|path| is_there(path)).cloned().collect());
        if let Some(dataset) = self.settings.dataset.clone().map(PathBuf::from)
            && is_there(&dataset)
            && self.datasets.open_path().is_none()
        {
            self.open_dataset(dataset);
        }
    }

    pub(super) fn remember(&mut self) {
        // The demo is a visit: it leaves what was open before for the next start.
        let demo = demo::folder(&self.environment.home);
        let folders: Vec<_> = self.runs.folders.iter().map(|folder| folder.root.clone()).collect();
        let is_own = |path: &&PathBuf| !path.starts_with(&demo);
        let is_visit = !folders.is_empty() && !folders.iter().any(|root| is_own(&root));
        // While things are being opened, what is open says nothing yet.
        if !is_visit && self.tasks_in_flight.is_empty() {
            self.settings.run_folders = folders.iter().filter(is_own).cloned().collect();
            self.settings.selected_run = self.runs.selected_path().map(settings_key);
            let open: Vec<_> = self.vocabularies.files().filter(is_own).cloned().collect();
            self.unopened_vocabularies.retain(|path| !open.contains(path));
            if open.iter().any(|path| !self.settings.vocabularies.contains(path)) {
                self.unopened_vocabularies.clear();
            }
            self.settings.vocabularies = [open, self.unopened_vocabularies.clone()].concat();
            let awaited = self.settings.dataset.take().filter(|path| self.hosts.is_offline(Path::new(path)));
            self.settings.dataset = self.datasets.open_path().filter(is_own).map(|path| settings_key(path)).or(awaited);
            self.settings.compared_corpora = self.comparison.to_remember().iter().filter(is_own).cloned().collect();
            self.settings.dumps = self.determinism.paths().iter().filter(is_own).cloned().collect();
            self.settings.excluded_calls.clone_from(&self.determinism.excluded);
            let page = match self.page {
                Page::Runs if self.runs.wants_home => HOME,
                Page::Runs => self.runs.tab.name(),
                other => other.name(),
            };
            self.settings.page = Some(page.to_owned());
        }
        self.store.keep(&self.settings);
    }

    pub(super) fn open_dataset(&mut self, path: PathBuf) {
        self.ask(Label("job_opening", files::name(&path)), DataAt(path), |data| match data {
            Data::Episodes(root) => DatasetsCommand::OpenEpisodes(root, None).into(),
            Data::Corpus(path) => DatasetsCommand::OpenCorpus(path).into(),
        });
    }

    /// A host that waits to be set up stays on show, as its message is the only way back to it.
    pub(super) fn clear_notice(&mut self, host: Option<&str>) {
        let is_of_another_host =
            |error: &Error| error.cause.is_of_the_hosts_program() && error.path.as_deref() != host.map(Path::new);
        self.notice.take_if(|notice| !matches!(notice, Notice::Failed(error) if is_of_another_host(error)));
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        self.clear_notice(location::host_of(&path));
        self.reconnect_for(&path);
        self.hosts.take_unopened(location::host_of(&path));
        self.hosts.unopened.push(path.clone());
        self.ask(Label("job_opening", files::name(&path)), Identify(path), presentation);
    }

    pub(super) fn await_folder(&mut self, path: PathBuf) {
        self.notice = None;
        self.ask(Label("job_opening", files::name(&path)), FolderToFollow(path.clone()), |root| {
            Command::Present(path, Opened::Runs(root))
        });
    }

    pub(super) fn present(&mut self, path: &Path, opened: Opened) {
        self.hosts.take_unopened(location::host_of(path));
        if !path.starts_with(demo::folder(&self.environment.home)) {
            self.settings.note_recent(path);
        }
        match opened {
            Opened::Runs(place) => {
                self.page = Page::Runs;
                self.runs.apply(RunsCommand::Watch(place), &self.jobs);
            }
            Opened::Vocabulary => {
                self.page = if self.page == Page::Vocabularies { self.page } else { Page::Tokenizer };
                self.open_vocabularies(vec![path.to_owned()]);
            }
            Opened::Corpus => {
                self.page = Page::Datasets;
                self.datasets.apply(DatasetsCommand::OpenCorpus(path.to_owned()));
            }
            Opened::Dump => {
                self.page = Page::Determinism;
                self.apply_to_determinism(DeterminismCommand::Add(path.to_owned()));
            }
            Opened::Comparison(input) => {
                self.page = Page::Determinism;
                self.apply_to_determinism(DeterminismCommand::Open(input));
            }
            Opened::Episodes(root) => {
                self.page = Page::Datasets;
                self.datasets.apply(DatasetsCommand::OpenEpisodes(root, None));
            }
        }
    }

    pub(super) fn open_demo(&mut self) {
        let home = self.environment.home.clone();
        self.spawn_task(Label("job_opening", String::new()), move |_| demo::unpack(&home).map(Command::PresentDemo));
    }

    pub(super) fn present_demo(&mut self, folder: &Path) {
        self.runs.watch(&SearchRoot { folder: folder.join(demo::RUNS), checkpoint: None, layout: None }, &self.jobs);
        self.runs.apply(RunsCommand::Select(folder.join(demo::FIRST_RUN)), &self.jobs);
        self.open_vocabularies(demo::VOCABULARIES.map(|name| folder.join(name)).to_vec());
        self.datasets.apply(DatasetsCommand::OpenCorpus(folder.join(demo::CORPUS)));
        self.datasets.apply(DatasetsCommand::OpenEpisodes(folder.join(demo::EPISODES), None));
        self.apply_to_determinism(DeterminismCommand::Open(Input::Dumps(demo::DUMPS.map(|name| folder.join(name)))));
        self.apply(PlaygroundCommand::SetText(self.lang.say("demo_text")).into());
    }
}

fn look_at(workspace: &Workspace, path: PathBuf, job: &Job) -> Command {
    workspace.ask(&Identify(path), job).map_or_else(Command::failed, presentation)
}

fn presentation(Identified { path, what, is_awaited }: Identified) -> Command {
    match what {
        Ok(opened) => Command::Present(path, opened),
        Err(Error { cause: Cause::NotFound, .. }) if is_awaited => Command::Await(path),
        Err(Error { cause: Cause::NotFound, .. }) if path.extension().is_none() => {
            Command::Notify(Some(Notice::Missing(path)))
        }
        Err(error) => Command::Notify(Some(Notice::Failed(error))),
    }
}

fn page_commands(name: Option<&str>) -> Vec<Command> {
    let is_named = |own: &str| name.is_some_and(|name| name.eq_ignore_ascii_case(own));
    if is_named(HOME) {
        return vec![Command::Show(Page::Runs), Command::Runs(RunsCommand::ShowHome)];
    }
    match Tab::ALL.into_iter().find(|tab| is_named(tab.name())) {
        Some(tab) => vec![Command::Show(Page::Runs), Command::Runs(RunsCommand::Show(tab))],
        None => Page::ALL.into_iter().filter(|page| is_named(page.name())).map(Command::Show).collect(),
    }
}
