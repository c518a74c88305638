//! Calling the user back from the window: what has been told, what is still unseen, and where alerts go.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::tasks::{Label, Task};
use super::{Command, State, desktop};
use crate::core::alerts::{Alert, Lookout, Moves, Outbox, Webhook, stored};
use crate::core::error::{Cause, Error, Result};
use crate::core::run::{Checkpoint, Run};
use crate::words::alerts::{message, test_message};

const MOST_KEPT: usize = 100;

pub enum AlertsCommand {
    /// The user is at the window, so the mark leaves the title.
    MarkSeen,
    Dismiss,
    UseDesktop(bool),
    TestDesktop,
    TestWebhook(Webhook),
    ForgetTest,
    SaveWebhook(Option<Webhook>),
    /// Follows `SaveWebhook` once the file is written.
    UseWebhook(Option<Webhook>),
}

pub struct Told {
    pub alert: Alert,
    pub time: jiff::ZonedDateTime,
}

#[derive(Default)]
pub struct Alerts {
    /// Oldest first.
    pub told: Vec<Told>,
    /// How many of the latest the title counts.
    pub unseen: usize,
    /// How many of the latest the banner stands for.
    pub undismissed: usize,
    pub webhook: Option<Webhook>,
    pub test_outcome: Option<Result<()>>,
    test: Option<Task<()>>,
    outbox: Option<Outbox>,
    lookouts: HashMap<PathBuf, Lookout>,
    moves: Moves,
    /// The folders that have been searched, and since when. A run that turns up in one of them later is new.
    followed_since: HashMap<PathBuf, SystemTime>,
}

impl Alerts {
    pub fn is_testing(&self) -> bool {
        self.test.is_some()
    }

    pub(super) fn take_checkpoint_to_scan<'a>(&mut self, run: &'a Run) -> Option<&'a Checkpoint> {
        self.lookouts.get_mut(&run.path)?.take_checkpoint_to_scan(run)
    }

    pub(super) fn take_scan_back(&mut self, run: &Path) {
        if let Some(lookout) = self.lookouts.get_mut(run) {
            lookout.take_scan_back();
        }
    }
}

impl State {
    pub(super) fn load_webhook(&mut self) {
        match stored::load(&self.environment.home) {
            Ok(webhook) => self.use_webhook(webhook),
            Err(error) => self.apply(Command::failed(error)),
        }
    }

    pub(super) fn apply_to_alerts(&mut self, command: AlertsCommand) {
        match command {
            AlertsCommand::MarkSeen => self.alerts.unseen = 0,
            AlertsCommand::Dismiss => {
                self.alerts.unseen = 0;
                self.alerts.undismissed = 0;
            }
            AlertsCommand::UseDesktop(is_on) => self.settings.mute_desktop = !is_on,
            AlertsCommand::TestDesktop => {
                let message = test_message(self.lang);
                let has_desktop = self.environment.has_dialogs;
                self.start_test(
                    move || if has_desktop { desktop::notify(&message) } else { Err(Cause::NoNotifications) },
                );
            }
            AlertsCommand::TestWebhook(webhook) => {
                let message = test_message(self.lang);
                self.start_test(move || webhook.test(&message));
            }
            AlertsCommand::ForgetTest => {
                self.alerts.test = None;
                self.alerts.test_outcome = None;
            }
            AlertsCommand::SaveWebhook(webhook) => {
                let home = self.environment.home.clone();
                self.spawn_task(Label("job_saving_webhook", String::new()), move |_| {
                    stored::keep(&home, webhook.as_ref())?;
                    Ok(Command::Alerts(AlertsCommand::UseWebhook(webhook)))
                });
            }
            AlertsCommand::UseWebhook(webhook) => self.use_webhook(webhook),
        }
    }

    fn start_test(&mut self, send: impl FnOnce() -> Result<(), Cause> + Send + 'static) {
        let label = Label("job_testing_alert", String::new());
        self.alerts.test = Some(Task::start(&self.jobs, label, move |_| send().map_err(Error::from)));
        self.alerts.test_outcome = None;
    }

    fn use_webhook(&mut self, webhook: Option<Webhook>) {
        let post = self.post();
        let report_failure = Arc::new(move |cause: Cause| post(Command::failed(cause.into())));
        self.alerts.outbox = webhook.clone().map(|webhook| Outbox::new(webhook, report_failure));
        self.alerts.webhook = webhook;
    }

    /// Shows every open run's latest answers to its lookout, whatever page is on show.
    pub(super) fn raise_alerts(&mut self) {
        if let Some(outcome) = self.alerts.test.as_ref().and_then(Task::poll) {
            self.alerts.test = None;
            self.alerts.test_outcome = Some(outcome);
        }
        self.alerts.lookouts.retain(|path, _| self.runs.all.contains_key(path));
        let mut news = Vec::new();
        for (path, entry) in &self.runs.all {
            self.alerts.moves.note(&entry.run);
            if !self.alerts.lookouts.contains_key(path) {
                let since = self.followed_since(path).filter(|_| !self.alerts.moves.has_moved(&entry.run));
                let lookout = Lookout::new(&entry.run, since, SystemTime::now());
                self.alerts.lookouts.insert(path.clone(), lookout);
            }
            if let Some(lookout) = self.alerts.lookouts.get_mut(path) {
                news.extend(lookout.look(&entry.run, self.curves.status(path), self.checks.current(path, &self.jobs)));
            }
        }
        // Only now, because the last runs of a search arrive together with its end.
        self.note_searched_folders();
        self.scan_new_checkpoint();
        for alert in news {
            self.tell(alert);
        }
    }

    /// Nothing if a first search may have found the run.
    fn followed_since(&self, run: &Path) -> Option<SystemTime> {
        let mut latest = None;
        for folder in &self.runs.folders {
            let since = *self.alerts.followed_since.get(&folder.root)?;
            if run.starts_with(&folder.root) {
                latest = latest.max(Some(since));
            }
        }
        latest
    }

    fn note_searched_folders(&mut self) {
        let searched = || self.runs.folders.iter().filter(|folder| !folder.is_searching());
        self.alerts.followed_since.retain(|root, _| searched().any(|folder| folder.root == *root));
        for folder in searched() {
            self.alerts.followed_since.entry(folder.root.clone()).or_insert_with(SystemTime::now);
        }
    }

    fn tell(&mut self, alert: Alert) {
        log::info!("alert \"{}\" for {}", alert.event.code(), alert.path.display());
        let message = message(self.lang, &alert);
        let alerts = &mut self.alerts;
        if let Some(outbox) = &alerts.outbox {
            outbox.send(message.clone());
        }
        if self.environment.has_dialogs && !self.settings.mute_desktop {
            // Where the desktop shows none, the title and the banner still tell.
            std::thread::spawn(move || desktop::notify(&message));
        }
        if alerts.told.len() == MOST_KEPT {
            alerts.told.remove(0);
        }
        alerts.told.push(Told { alert, time: jiff::ZonedDateTime::now() });
        alerts.unseen += 1;
        alerts.undismissed += 1;
    }
}
