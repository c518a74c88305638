//! Other machines in the window: which are offline, what ssh asks, picking a path on one, and copying a model from one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::asked::Asked;
use super::runs::{RunsCommand, Tab};
use super::tasks::{self, Label, Task};
use super::{Command, Notice, Page, Question, State, Wanted};
use crate::core::check::provenance;
use crate::core::error::{Cause, Error};
use crate::core::job::Job;
use crate::core::run::SearchRoot;
use crate::core::{files, location};
use crate::workspace::Selection;
use crate::workspace::browse::{Listing, SshHosts};
use crate::workspace::copying::{Destination, Original};
use crate::workspace::remote::{Access, Outage, Prompt};

pub enum HostsCommand {
    /// Looks for the answer on a host: in this folder, or else on one that is still to be picked.
    Browse(Question, Option<PathBuf>),
    /// Without a folder, back to the list of hosts.
    GoTo(Option<PathBuf>),
    CloseBrowser,
    AnswerLogin(String),
    DeclineLogin,
    Reconnect(String),
    /// Shows how to mend a known failure. The host is not asked, since each login may cost the user a password.
    SetUp {
        host: String,
        error: Error,
    },
    /// Tries the host again, and opens what could not be opened there.
    FinishSetUp,
    CloseSetUp,
    /// An empty program is looked for in the usual places again.
    UseProgram {
        host: String,
        program: String,
    },
    /// The first step of a copy. A sound model goes on to `AskWhereToCopy`, and any other to `ShowDoubts`.
    JudgeForCopy(Selection),
    ShowDoubts(Selection, Box<Original>),
    CloseDoubts,
    AskWhereToCopy(Selection),
    CopyModel {
        selection: Selection,
        parent: PathBuf,
    },
}

/// The dialog in which a path on a host is picked.
pub struct Browser {
    pub question: Question,
    pub folder: Option<PathBuf>,
    pub known_hosts: Asked<SshHosts>,
    pub listing: Asked<Listing>,
}

pub struct Hosts {
    pub outages: Vec<Outage>,
    pub prompt: Option<Arc<Prompt>>,
    pub browser: Option<Browser>,
    /// The host that is being set up, and why.
    pub set_up: Option<(String, Error)>,
    /// Paths that the user asked for, on hosts where nothing has opened since.
    pub(super) unopened: Vec<PathBuf>,
    /// A model that is not sound, while the user decides whether to copy it.
    pub doubted: Option<(Selection, Box<Original>)>,
    access: Access,
    /// Each ends in the folder of its copy.
    copies: Vec<Task<PathBuf>>,
}

impl Hosts {
    pub(super) fn new(access: Access) -> Self {
        Self {
            outages: Vec::new(),
            prompt: None,
            browser: None,
            set_up: None,
            unopened: Vec::new(),
            doubted: None,
            access,
            copies: Vec::new(),
        }
    }

    /// Takes out the unopened paths of `host`.
    pub(super) fn take_unopened(&mut self, host: Option<&str>) -> Vec<PathBuf> {
        self.unopened.extract_if(.., |path| location::host_of(path) == host).collect()
    }

    pub fn is_offline(&self, path: &Path) -> bool {
        self.outages.iter().any(|outage| location::host_of(path) == Some(&outage.host))
    }
}

impl State {
    pub(super) fn prepare_hosts(&mut self) {
        let mut access = self.hosts.access.clone();
        // What the command line names goes before what was remembered.
        if access.program.is_none() {
            access.programs.clone_from(&self.settings.host_programs);
        }
        self.jobs.workspace.set_access(access);
        self.jobs.workspace.watch_hosts(self.jobs.wake.clone());
    }

    pub(super) fn apply_to_hosts(&mut self, command: HostsCommand) {
        match command {
            HostsCommand::Browse(question, folder) => self.browse_host(question, folder),
            HostsCommand::GoTo(folder) => {
                if let Some(folder) = &folder {
                    self.reconnect_for(folder);
                }
                if let Some(browser) = &mut self.hosts.browser {
                    browser.folder = folder;
                    browser.listing = Asked::default();
                }
            }
            HostsCommand::CloseBrowser => self.hosts.browser = None,
            HostsCommand::AnswerLogin(answer) => {
                if let Some(prompt) = self.hosts.prompt.take() {
                    prompt.answer(&answer);
                }
            }
            HostsCommand::DeclineLogin => {
                if let Some(prompt) = self.hosts.prompt.take() {
                    prompt.decline();
                }
            }
            HostsCommand::Reconnect(host) => self.jobs.workspace.reconnect(&host),
            HostsCommand::SetUp { host, error } => self.hosts.set_up = Some((host, error)),
            HostsCommand::FinishSetUp => self.finish_set_up(),
            HostsCommand::CloseSetUp => self.hosts.set_up = None,
            HostsCommand::UseProgram { host, program } => {
                if program.is_empty() {
                    self.settings.host_programs.remove(&host);
                } else {
                    self.settings.host_programs.insert(host, program);
                }
                self.hosts.access.program = None;
                self.prepare_hosts();
            }
            HostsCommand::JudgeForCopy(selection) => self.judge_for_copy(selection),
            HostsCommand::ShowDoubts(selection, original) => self.hosts.doubted = Some((selection, original)),
            HostsCommand::CloseDoubts => self.hosts.doubted = None,
            HostsCommand::AskWhereToCopy(selection) => {
                let copy = move |parent| HostsCommand::CopyModel { selection: selection.clone(), parent }.into();
                let question = Question::new("copy_model_title", Wanted::Folder, copy);
                self.ask_for_path(Question { action: "copy", offers_hosts: false, ..question });
            }
            HostsCommand::CopyModel { selection, parent } => self.copy_model(selection, parent),
        }
    }

    fn finish_set_up(&mut self) {
        let Some((host, _)) = self.hosts.set_up.take() else { return };
        self.notice = None;
        self.jobs.workspace.reconnect(&host);
        let paths = self.hosts.take_unopened(Some(&host));
        if paths.is_empty() && !self.runs.follows_host(&host) {
            self.browse_host(Question::open_anything(), Some(location::at_host(&host, "")));
        }
        for path in &paths {
            self.open(path.clone());
        }
        // All are kept, in case this attempt fails too.
        self.hosts.take_unopened(Some(&host));
        self.hosts.unopened.extend(paths);
    }

    fn judge_for_copy(&mut self, selection: Selection) {
        let label = Label("job_checking", files::name(selection.run.path()));
        let workspace = self.jobs.workspace.clone();
        let pointers = self.settings.pointers(selection.run.path());
        self.spawn_task(label, move |job| {
            let original = workspace.judge_original(&selection, &pointers, job)?;
            let next = if provenance::travelling(&original.checked).is_empty() {
                HostsCommand::AskWhereToCopy(selection)
            } else {
                HostsCommand::ShowDoubts(selection, Box::new(original))
            };
            Ok(next.into())
        });
    }

    fn copy_model(&mut self, selection: Selection, parent: PathBuf) {
        let label = Label("job_copying", files::name(selection.run.path()));
        let workspace = self.jobs.workspace.clone();
        let pointers = self.settings.pointers(selection.run.path());
        let destination = Destination::Inside(parent);
        let copy = move |job: &Job| {
            // It is judged anew, because the log and the checkpoint may have changed while a dialog was open.
            let attempt = || {
                let original = workspace.judge_original(&selection, &pointers, job)?;
                workspace.copy_model(&original, &destination, job)
            };
            workspace.across_breaks(selection.run.path(), job, attempt)
        };
        self.hosts.copies.push(Task::start(&self.jobs, label, copy));
    }

    pub(super) fn browse_host(&mut self, question: Question, folder: Option<PathBuf>) {
        self.question = None;
        self.clear_notice(folder.as_deref().and_then(location::host_of));
        let known_hosts = Asked::default();
        let listing = Asked::default();
        self.hosts.browser = Some(Browser { question, folder: None, known_hosts, listing });
        self.apply_to_hosts(HostsCommand::GoTo(folder));
    }

    /// Whoever asks for a path does not want to wait out the pause before the next attempt.
    pub(super) fn reconnect_for(&self, path: &Path) {
        if let Some(host) = location::host_of(path) {
            self.jobs.workspace.reconnect(host);
        }
    }

    pub(super) fn reconnect_all(&self) {
        for outage in &self.hosts.outages {
            self.jobs.workspace.reconnect(&outage.host);
        }
    }

    pub(super) fn follow_hosts(&mut self) {
        let before = std::mem::replace(&mut self.hosts.outages, self.jobs.workspace.outages());
        for Outage { host, .. } in before {
            if self.hosts.outages.iter().all(|outage| outage.host != host) && self.runs.follows_host(&host) {
                self.restore_from(&host);
            }
        }
        // The banner says it already. It lasts only while something waits for the host, as a followed folder does.
        let has_banner = |error: &Error| {
            let is_named = |outage: &Outage| {
                error.path.as_deref() == Some(Path::new(&outage.host)) && self.runs.follows_host(&outage.host)
            };
            error.cause.is_of_the_connection() && self.hosts.outages.iter().any(is_named)
        };
        self.notice.take_if(|notice| matches!(notice, Notice::Failed(error) if has_banner(error)));
        self.hosts.prompt = self.jobs.workspace.login_prompt();
        if let Some(browser) = &mut self.hosts.browser {
            let config = SshHosts(self.hosts.access.ssh_folder.clone());
            browser.known_hosts.keep(&self.jobs, config, || Label("job_reading", "ssh".to_owned()));
            if let Some(folder) = &browser.folder {
                let label = || Label("job_opening", folder.display().to_string());
                browser.listing.keep(&self.jobs, Listing(folder.clone()), label);
            }
        }
        for copied in tasks::finished(&mut self.hosts.copies) {
            match copied {
                Ok(folder) => {
                    // This tab has its verdict, and the robot's command with its new path.
                    let place = SearchRoot { folder: folder.clone(), checkpoint: None, layout: None };
                    self.runs.apply(RunsCommand::Watch(place), &self.jobs);
                    self.runs.apply(RunsCommand::Show(Tab::Checkpoints), &self.jobs);
                    self.page = Page::Runs;
                    self.notice = Some(Notice::Saved(folder, Instant::now()));
                }
                Err(Error { cause: Cause::Cancelled, .. }) => {}
                Err(error) => self.apply(Command::failed(error)),
            }
        }
    }
}
