//! The window's state. Views read it and send commands; `apply` is the one place that changes it.

pub mod alerts;
pub mod asked;
pub mod chats;
pub mod checks;
mod command;
pub mod comparison;
mod curves;
pub mod datasets;
mod demo;
mod desktop;
pub mod determinism;
mod differences;
mod disk;
mod each_run;
pub mod episodes;
pub mod hosts;
pub mod log;
mod lookups;
pub mod notes;
mod on_request;
mod opening;
pub mod player;
pub mod playground;
pub mod prompts;
mod question;
pub mod replay;
mod run_dataset;
pub mod runs;
mod settings;
pub mod standing;
pub mod tasks;
pub mod vocabularies;
pub mod weights;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use alerts::Alerts;
use asked::Asked;
use checks::Checks;
pub use command::Command;
use command::WithDossiers;
use comparison::Comparison;
use datasets::Datasets;
use determinism::Determinism;
use playground::Playground;
use prompts::Prompts;
pub use question::{Content, Question, Wanted};
use runs::{Runs, Tab};
use settings::SettingsFile;
pub use settings::{Settings, Theme};
use tasks::{Jobs, Label, Task, Wake};
use vocabularies::Vocabularies;
use weights::Weights;

use crate::core::error::{Cause, Error};
use crate::core::files;
use crate::core::job::Job;
use crate::core::location;
use crate::core::places::Places;
use crate::core::save::Existing;
use crate::words::Lang;
use crate::workspace::datasets::DatasetOfRun;
use crate::workspace::dossier::DossierOf;
use crate::workspace::remote::Access;
use crate::workspace::resolve::Absolute;
use crate::workspace::{Query, RunId, Watching, Workspace};

/// What the command line asks of the window.
#[derive(Default)]
pub struct Launch {
    pub paths: Vec<PathBuf>,
    pub demo: bool,
    pub page: Option<String>,
    pub lang: Option<Lang>,
    pub watching: Watching,
    pub access: Access,
}

/// What the window takes from the machine.
pub struct Environment {
    /// Holds the settings and the demo's samples.
    pub home: PathBuf,
    pub places: Places,
    pub system_language: Lang,
    /// Whether the desktop may be asked for file dialogs and notifications.
    pub has_dialogs: bool,
}

impl Environment {
    pub fn of_this_machine() -> Self {
        let home = dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join("trainscope");
        Self { home, places: Places::from_environment(), system_language: Lang::of_system(), has_dialogs: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Page {
    Runs,
    Tokenizer,
    Vocabularies,
    Datasets,
    Determinism,
}

impl Page {
    pub const ALL: [Self; 5] = [Self::Runs, Self::Tokenizer, Self::Vocabularies, Self::Datasets, Self::Determinism];

    pub fn name(self) -> &'static str {
        match self {
            Self::Runs => "runs",
            Self::Tokenizer => "tokenizer",
            Self::Vocabularies => "vocabularies",
            Self::Datasets => "datasets",
            Self::Determinism => "determinism",
        }
    }

    /// What `--page` takes: the pages, the home view, and the tabs of a run.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.map(Self::name).into_iter().chain([runs::HOME]).chain(Tab::ALL.map(Tab::name))
    }
}

/// What the window tells of the last action.
pub enum Notice {
    Failed(Error),
    /// A path to open that is not there, which a run's folder is not before its first save.
    Missing(PathBuf),
    Saved(PathBuf, Instant),
}

/// All that the window knows. Each field is the state of one page, tab or background job.
pub struct State {
    pub environment: Environment,
    pub settings: Settings,
    pub lang: Lang,
    pub page: Page,
    pub jobs: Jobs,
    pub notice: Option<Notice>,
    pub question: Option<Question>,
    pub runs: Runs,
    pub curves: curves::RunCurves,
    pub differences: differences::ConfigDifferences,
    pub log: log::RunLog,
    pub checks: Checks,
    pub notes: notes::OpenNotes,
    pub alerts: Alerts,
    pub hosts: hosts::Hosts,
    pub disk: asked::Asked<crate::workspace::disk::Disk>,
    pub weights: Weights,
    pub prompts: Prompts,
    pub replays: replay::Replays,
    pub determinism: Determinism,
    pub run_dataset: Asked<DatasetOfRun>,
    pub vocabularies: Vocabularies,
    pub player: player::Player,
    pub evaluations: player::Evaluations,
    pub playground: Playground,
    pub chats: chats::Chats,
    pub datasets: Datasets,
    pub episode_table: episodes::EpisodeTable,
    pub comparison: Comparison,
    /// Commands from callbacks that outlive a frame.
    command_queue: (Sender<Command>, Receiver<Command>),
    store: SettingsFile,
    /// Remembered ones that did not open at the start. Their disk may come back, so they are kept until another is added.
    unopened_vocabularies: Vec<PathBuf>,
    /// Short pieces of work, each of which ends in a command.
    tasks_in_flight: Vec<Task<Command>>,
}

impl State {
    pub fn new(launch: Launch, environment: Environment, wake: Wake) -> Self {
        let (store, settings) = SettingsFile::open(&environment.home);
        let remembered = settings.language.as_deref().and_then(Lang::from_tag);
        let runs = Runs::new(launch.watching, demo::folder(&environment.home));
        let mut state = Self {
            lang: launch.lang.or(remembered).unwrap_or(environment.system_language),
            curves: curves::RunCurves::default(),
            jobs: Jobs::new(
                Workspace::new(Places { notes: environment.home.clone(), ..environment.places.clone() }),
                wake,
            ),
            environment,
            settings,
            page: Page::Runs,
            differences: differences::ConfigDifferences::default(),
            notice: None,
            question: None,
            runs,
            run_dataset: Asked::default(),
            log: log::RunLog::default(),
            checks: Checks::default(),
            notes: notes::OpenNotes::default(),
            alerts: Alerts::default(),
            hosts: hosts::Hosts::new(launch.access.clone()),
            disk: asked::Asked::default(),
            weights: Weights::default(),
            prompts: Prompts::default(),
            replays: replay::Replays::default(),
            determinism: Determinism::default(),
            vocabularies: Vocabularies::default(),
            player: player::Player::default(),
            evaluations: player::Evaluations::default(),
            playground: Playground::default(),
            chats: chats::Chats::default(),
            datasets: Datasets::default(),
            episode_table: episodes::EpisodeTable::default(),
            comparison: Comparison::default(),
            command_queue: channel(),
            store,
            unopened_vocabularies: Vec::new(),
            tasks_in_flight: Vec::new(),
        };
        state.load_webhook();
        state.prepare_hosts();
        state.launch(launch);
        state
    }

    pub fn apply(&mut self, command: Command) {
        match command {
            Command::Open(path) => self.open(path),
            Command::OpenDemo => self.open_demo(),
            Command::Present(path, opened) => self.present(&path, opened),
            Command::PresentDemo(folder) => self.present_demo(&folder),
            Command::Await(path) => self.await_folder(path),
            Command::Show(page) => self.page = page,
            Command::SetLanguage(lang) => {
                self.lang = lang;
                self.settings.language = Some(lang.code().to_owned());
            }
            Command::SetTheme(theme) => self.settings.theme = Some(theme),
            Command::SetZoom(zoom) => self.settings.zoom = Some(zoom),
            Command::Ask(question) => self.ask_for_path(question),
            Command::AskTyped(question) => self.question = Some(question),
            Command::Browse(question, wanted) => self.browse(question, wanted),
            Command::CloseQuestion => self.question = None,
            Command::Save { path, content, replace } => self.save(path, content, replace),
            Command::Saved(path, content) => {
                self.vocabularies.note_saved(&path, content.vocabulary());
                self.notice = Some(Notice::Saved(path, Instant::now()));
            }
            Command::Notify(notice) => self.notify(notice),
            Command::Cancel(job) => job.cancel(),
            Command::Alerts(command) => self.apply_to_alerts(command),
            Command::Hosts(command) => self.apply_to_hosts(command),
            Command::Retry => {
                self.reconnect_all();
                self.jobs.retry_failed();
            }
            Command::Several(commands) => {
                for command in commands {
                    self.apply(command);
                }
            }
            Command::Runs(command) => self.runs.apply(command, &self.jobs),
            Command::Vocabularies(command) => self.apply_to_vocabularies(command),
            Command::Player(command) => self.apply_to_player(command),
            Command::Playground(command) => self.apply_to_playground(command),
            Command::Chats(command) => self.apply_to_chats(command),
            Command::Datasets(command) => self.datasets.apply(command),
            Command::Episodes(command) => self.apply_to_episodes(command),
            Command::Log(command) => self.apply_to_log(command),
            Command::Weights(command) => self.weights.apply(command),
            Command::Prompts(command) => self.apply_to_prompts(command),
            Command::Replay(command) => self.apply_to_replays(command),
            Command::Determinism(command) => self.apply_to_determinism(command),
            Command::OpenDataset(path) => self.open_dataset(path),
            Command::PointToDataset { run, dataset: None } => {
                self.settings.run_datasets.remove(&settings::settings_key(&run));
            }
            Command::PointToDataset { run, dataset: Some(dataset) } => {
                self.point(&run, dataset, |settings, run, dataset| {
                    settings.run_datasets.insert(run, dataset);
                });
            }
            Command::AttachLog { run, log: Some(log) } => {
                self.point(&run, log, |settings, run, log| settings.run_logs.entry(run).or_default().push(log));
            }
            Command::AttachLog { run, log: None } => {
                self.settings.run_logs.remove(&settings::settings_key(&run));
            }
            Command::ChangeSettings(change) => change(&mut self.settings),
            Command::Report(runs, then) => self.report(runs, then),
            Command::CheckAll(run) => self.check_all(run),
            Command::CompareConfigWith(checkpoint) => self.differences.against = checkpoint,
            Command::EditNotes(edit) => self.notes.edit(edit),
            Command::Comparison(command) => self.apply_to_comparison(command),
        }
    }

    fn notify(&mut self, notice: Option<Notice>) {
        if let Some(Notice::Failed(error)) = &notice {
            ::log::warn!("{}", Lang::English.error(error));
        }
        self.notice = notice;
    }

    /// Takes in finished work and starts what the page on show needs.
    pub fn update(&mut self) {
        for result in tasks::finished(&mut self.tasks_in_flight) {
            match result {
                Ok(command) => self.apply(command),
                Err(Error { cause: Cause::Cancelled, .. }) => {}
                Err(error) => self.apply(Command::failed(error)),
            }
        }
        if let Ok(error) = self.store.faults.try_recv() {
            self.apply(Command::failed(error));
        }
        while let Ok(command) = self.command_queue.1.try_recv() {
            self.apply(command);
        }
        self.follow_hosts();
        self.runs.update(|path| self.hosts.is_offline(path));
        self.follow_curves();
        let metrics = self.runs.selected_path().and_then(|run| self.curves.of(run));
        self.runs.selected_has_metrics = metrics.is_some_and(|metrics| !metrics.series.is_empty());
        self.check_runs();
        self.keep_notes();
        self.replays.take_in();
        self.raise_alerts();
        self.list_cached_tokenizers();
        match self.page {
            Page::Runs => {
                self.find_run_dataset();
                match self.runs.shown_tab() {
                    Tab::Parameters | Tab::Table => self.compare_configs(),
                    Tab::Log => self.read_log(),
                    Tab::Choice => {
                        self.compare_checkpoints();
                        self.read_replays();
                        self.find_interpreters();
                    }
                    Tab::Overview | Tab::Checkpoints if !self.runs.shows_home() => self.read_replays(),
                    Tab::Disk => self.count_disk(),
                    Tab::Weights => self.update_weights(),
                    Tab::Prompts => self.prepare_prompts(),
                    _ => {}
                }
            }
            Page::Tokenizer => self.analyse_playground(),
            Page::Vocabularies => self.compare_vocabularies(),
            Page::Datasets => self.read_datasets(),
            Page::Determinism => self.compare_dumps(),
        }
        self.run_players();
        self.remember();
    }

    /// A way to send a command later, from any thread.
    pub fn post(&self) -> impl Fn(Command) + Send + Sync + use<> {
        let command_queue = self.command_queue.0.clone();
        let wake = self.jobs.wake.clone();
        move |command| {
            if command_queue.send(command).is_ok() {
                wake();
            }
        }
    }

    fn spawn_task(&mut self, label: Label, work: impl FnOnce(&Job) -> Result<Command, Error> + Send + 'static) {
        self.tasks_in_flight.push(Task::start(&self.jobs, label, work));
    }

    /// Asks once, and turns the answer into a command.
    fn ask<Q: Query>(&mut self, label: Label, query: Q, then: impl FnOnce(Q::Answer) -> Command + Send + 'static) {
        let workspace = self.jobs.workspace.clone();
        self.spawn_task(label, move |job| workspace.ask(&query, job).map(then));
    }

    /// Remembers a path for a run, in full.
    fn point(&mut self, run: &Path, path: PathBuf, store: fn(&mut Settings, String, String)) {
        // A path on another machine than the run would make every later query about the run fail.
        if location::host_of(run) != location::host_of(&path) {
            let error = match location::host_of(run) {
                Some(host) => Cause::OtherMachine { host: host.to_owned() }.at(path),
                None => Cause::NotHere.at(path),
            };
            return self.apply(Command::failed(error));
        }
        let run = settings::settings_key(run);
        self.ask(Label("job_opening", files::name(&path)), Absolute(path), move |path| {
            Command::ChangeSettings(Box::new(move |settings| store(settings, run, settings::settings_key(&path))))
        });
    }

    fn report(&mut self, runs: Vec<RunId>, then: WithDossiers) {
        let query = |run: RunId| DossierOf {
            pointers: self.settings.pointers(run.path()),
            replayed_episodes: self.replay_episodes(run.path()),
            run,
            checks_all: false,
        };
        let queries: Vec<_> = runs.into_iter().map(query).collect();
        let workspace = self.jobs.workspace.clone();
        self.spawn_task(Label("job_report", String::new()), move |job| {
            let dossiers = queries.iter().map(|query| workspace.ask(query, job)).collect::<Result<Vec<_>, _>>()?;
            Ok(then(&dossiers))
        });
    }

    fn ask_for_path(&mut self, question: Question) {
        let wanted = question.wanted;
        if let Some(folder) = question.near.clone().filter(|near| location::host_of(near).is_some()) {
            self.browse_host(question, Some(folder));
        } else if wanted == Wanted::Either {
            self.question = Some(question);
        } else {
            self.browse(question, wanted);
        }
    }

    fn browse(&mut self, question: Question, wanted: Wanted) {
        self.question = None;
        if !self.environment.has_dialogs {
            return self.apply(Command::AskTyped(question));
        }
        let chosen = move |_: &Job| question.through_dialog(wanted).ok_or(Cause::Cancelled.into());
        self.spawn_task(Label("job_dialog", String::new()), chosen);
    }

    fn save(&mut self, path: PathBuf, content: Content, replace: bool) {
        let workspace = self.jobs.workspace.clone();
        self.spawn_task(Label("job_saving", files::name(&path)), move |_| {
            let existing = if replace { Existing::Replace } else { Existing::Keep };
            match workspace.save(&path, content.bytes_for(&path)?, existing) {
                Ok(saved) => Ok(Command::Saved(saved, content)),
                Err(Error { cause: Cause::Exists, .. }) => {
                    let suggestion = settings::settings_key(&path);
                    let again = move |typed: PathBuf| Command::Save {
                        replace: typed == path,
                        path: typed,
                        content: content.clone(),
                    };
                    let question = Question::new("save_title", Wanted::NewFile, again);
                    Ok(Command::AskTyped(Question { suggestion, remark: Some("ask_exists"), ..question }))
                }
                Err(error) => Err(error),
            }
        });
    }
}
