//! Which changes of a run are news. It reads no file: the window and `watch` show it their answers, as often as they like.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::core::catalog::status::{Activity, Status};
use crate::core::check::{Checked, Finding, Issue, Report, Severity, Verdict};
use crate::core::coded::Coded;
use crate::core::run::{Checkpoint, Run};

/// A dying trainer goes on printing for a moment. One that writes again after this long was started anew.
const RELAUNCH_SILENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Finished {
        warning: Option<String>,
    },
    /// Something failed after the finish had been told, such as the upload.
    FailedAfterFinish {
        warning: String,
    },
    Crashed {
        reason: Option<String>,
    },
    Interrupted {
        reason: Option<String>,
    },
    Stalled,
    Diverged,
    BadCheckpoint(Issue),
    DiskWillFill(Issue),
}

impl Event {
    pub fn code(&self) -> &'static str {
        match self {
            Self::Finished { .. } => "finished",
            Self::FailedAfterFinish { .. } => "failed_after_finish",
            Self::Crashed { .. } => "crashed",
            Self::Interrupted { .. } => "interrupted",
            Self::Stalled => "stalled",
            Self::Diverged => "diverged",
            Self::BadCheckpoint(_) => "bad_checkpoint",
            Self::DiskWillFill(_) => "disk_will_fill",
        }
    }
}

/// One event of one run that the user should be told of.
#[derive(Clone, Debug, PartialEq)]
pub struct Alert {
    pub name: String,
    pub path: PathBuf,
    /// Where the divergence began, the bad checkpoint's, or else the run's latest.
    pub step: Option<u64>,
    pub event: Event,
}

/// A checkpoint with its time, because a resume saves into the same folders again.
#[derive(PartialEq, Eq, Hash)]
struct Save(PathBuf, SystemTime);

impl Save {
    fn of(checkpoint: &Checkpoint) -> Self {
        Self(checkpoint.path.clone(), checkpoint.modified)
    }
}

/// Remembers what is known of one run, so that each event is told once.
#[derive(Default)]
pub struct Lookout {
    /// What the run's files said before this time is old news.
    since: Option<SystemTime>,
    /// It was there when its folder was opened.
    was_present: bool,
    /// Until then, an answer only shows how things stand.
    knows_status: bool,
    knows_findings: bool,
    /// It has been seen training, or has written since `since`. A run that was merely moved here has not.
    has_lived: bool,
    is_training: bool,
    /// The latest status that was an ending, until the run goes on.
    ending: Option<Status>,
    is_diverged: bool,
    told_divergence: Option<u64>,
    told_disk: bool,
    /// The saves that are old, or have their verdict.
    settled: HashSet<Save>,
    awaits_scan: Option<Save>,
    given_to_scan: Option<Save>,
    /// The code of the fault that was told last. Save after save with the same fault is one event.
    told_fault: Option<&'static str>,
}

impl Lookout {
    /// A run that turned up in a folder that is `followed_since` some time may be over when it is first seen. Without
    /// that time, it was there when the folder was opened, and whatever the first answers say is old news.
    pub fn new(run: &Run, followed_since: Option<SystemTime>, now: SystemTime) -> Self {
        if followed_since.is_some() {
            return Self { since: followed_since, knows_status: true, knows_findings: true, ..Self::default() };
        }
        let finished = run.checkpoints.iter().filter(|saved| !run.is_mid_save(saved));
        Self {
            since: Some(now),
            was_present: true,
            settled: finished.map(|saved| Save::of(saved)).collect(),
            ..Self::default()
        }
    }

    /// What is news in the latest answers. Either may be missing, or the same as before. A stale `report`
    /// must be left out, as it may be of an earlier save into the same folder.
    pub fn look(&mut self, run: &Run, status: Option<&Status>, report: Option<&Report>) -> Vec<Alert> {
        let Some(status) = status else { return Vec::new() };
        let mut last_sign = status.last_heard;
        // A run that is copied in has new checkpoints too, and only its log tells its age.
        if self.was_present {
            last_sign = last_sign.max(run.checkpoints.last().map(|saved| saved.modified));
        }
        self.is_training = status.activity == Some(Activity::Training);
        self.has_lived |= self.is_training || last_sign > self.since;

        let mut alerts = Vec::new();
        let mut tell = |step, event| alerts.push(Alert { name: run.name.clone(), path: run.path.clone(), step, event });
        let ending = self.new_ending(status);
        let has_diverged = self.has_newly_diverged(status);
        if self.knows_status && self.has_lived {
            if has_diverged {
                tell(status.diverged_at, Event::Diverged);
            }
            if let Some(event) = ending {
                tell(status.step, event);
            }
        }
        self.knows_status = true;

        if let Some(report) = report {
            if let Some(issue) = self.new_disk_forecast(report)
                && self.knows_findings
            {
                tell(status.step, Event::DiskWillFill(issue));
            }
            self.knows_findings = true;
            if let Some(saved) = self.checkpoint_to_judge(run)
                && let Some(checked) = report.of(&saved.path)
                && let Some(issue) = self.new_fault(saved, checked)
            {
                tell(saved.step, Event::BadCheckpoint(issue));
            }
        }
        alerts
    }

    /// A new checkpoint whose verdict waits for its weights to be read. Each is given once.
    pub fn take_checkpoint_to_scan<'a>(&mut self, run: &'a Run) -> Option<&'a Checkpoint> {
        let saved = self.checkpoint_to_judge(run)?;
        let save = Some(Save::of(saved));
        if self.awaits_scan != save || self.given_to_scan == save {
            return None;
        }
        self.given_to_scan = save;
        Some(saved)
    }

    /// The scan was cut off, so its checkpoint is given again.
    pub fn take_scan_back(&mut self) {
        self.given_to_scan = None;
    }

    fn checkpoint_to_judge<'a>(&self, run: &'a Run) -> Option<&'a Checkpoint> {
        if !self.has_lived {
            return None;
        }
        let newest = run.newest_finished()?;
        if self.settled.contains(&Save::of(newest)) { None } else { Some(newest) }
    }

    fn new_ending(&mut self, status: &Status) -> Option<Event> {
        let activity = status.activity?;
        if self.ending.as_ref().is_some_and(|ending| has_gone_on(ending, status)) {
            self.start_over();
        }
        let event = match activity {
            Activity::Training => return None,
            Activity::Finished => Event::Finished { warning: status.warning.clone() },
            Activity::Crashed => Event::Crashed { reason: status.reason.clone() },
            Activity::Interrupted => Event::Interrupted { reason: status.reason.clone() },
            Activity::Stalled => Event::Stalled,
        };
        match self.ending.replace(status.clone()) {
            Some(before) if before.activity == status.activity => match (before.warning, &status.warning) {
                (None, Some(warning)) => Some(Event::FailedAfterFinish { warning: warning.clone() }),
                _ => None,
            },
            _ => Some(event),
        }
    }

    /// After a resume, everything can happen again.
    fn start_over(&mut self) {
        self.ending = None;
        self.told_divergence = None;
        self.told_disk = false;
        self.told_fault = None;
    }

    /// The step at which a divergence began can move as more points come, which makes it no new one.
    fn has_newly_diverged(&mut self, status: &Status) -> bool {
        let was_diverged = self.is_diverged;
        self.is_diverged = status.diverged_at.is_some();
        if was_diverged || !self.is_diverged || self.told_divergence == status.diverged_at {
            return false;
        }
        self.told_divergence = status.diverged_at;
        true
    }

    fn new_disk_forecast(&mut self, report: &Report) -> Option<Issue> {
        if self.told_disk || !self.is_training {
            return None;
        }
        let forecast = report.findings.iter().find(|finding| matches!(finding.issue, Issue::DiskWillFill { .. }))?;
        self.told_disk = true;
        Some(forecast.issue.clone())
    }

    fn new_fault(&mut self, saved: &Checkpoint, checked: &Checked) -> Option<Issue> {
        let fault = checked.findings.iter().find(|finding| spoils_checkpoint(finding));
        if fault.is_none() && !checked.is_scanned {
            self.awaits_scan = Some(Save::of(saved));
            return None;
        }
        self.settled.insert(Save::of(saved));
        let told_before = self.told_fault;
        self.told_fault = fault.map(|finding| finding.issue.code());
        if self.told_fault == told_before { None } else { fault.map(|finding| finding.issue.clone()) }
    }
}

/// A dataset that would stop a resume, as on a mount that lacks it, makes no save a bad one.
fn spoils_checkpoint(finding: &Finding) -> bool {
    let is_of_dataset = finding.issue.code().starts_with("dataset_") && finding.inference < Verdict::Wrong;
    finding.severity == Severity::Error && !is_of_dataset
}

/// Whether a run has trained again since `ending`, or tried to.
fn has_gone_on(ending: &Status, now: &Status) -> bool {
    let is_training = now.activity == Some(Activity::Training);
    let has_moved = now.step != ending.step;
    let silence = match (ending.last_heard, now.last_heard) {
        (Some(then), Some(latest)) => latest.duration_since(then).unwrap_or_default(),
        _ => Duration::ZERO,
    };
    if is_training && has_moved {
        return true;
    }
    match ending.activity {
        // The last save and the upload come after the last step, however long they take.
        Some(Activity::Finished) => has_moved && silence >= RELAUNCH_SILENCE,
        // A resume can fail again before its first step, and between two looks.
        _ => silence >= RELAUNCH_SILENCE || (is_training && !silence.is_zero()),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::Activity::{Crashed, Finished, Interrupted, Stalled, Training};
    use super::*;
    use crate::core::coded::Size;

    const OPENED: u64 = 1000;

    fn at(second: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(second)
    }

    fn run() -> Run {
        Run::unsaved(Path::new("/runs/act"))
    }

    fn status(activity: Activity, step: u64, heard: u64) -> Status {
        Status { activity: Some(activity), step: Some(step), last_heard: Some(at(heard)), ..Status::default() }
    }

    /// Each status is shown twice.
    fn told(mut lookout: Lookout, statuses: &[Status]) -> Vec<&'static str> {
        let mut codes = Vec::new();
        for status in statuses.iter().flat_map(|status| [status, status]) {
            codes.extend(lookout.look(&run(), Some(status), None).iter().map(|alert| alert.event.code()));
        }
        codes
    }

    fn present() -> Lookout {
        Lookout::new(&run(), None, at(OPENED))
    }

    fn newcomer() -> Lookout {
        Lookout::new(&run(), Some(at(OPENED)), at(OPENED + 10))
    }

    #[test]
    fn an_ending_is_told_once_unless_it_was_there_at_the_start() {
        let endings =
            [(Finished, "finished"), (Crashed, "crashed"), (Interrupted, "interrupted"), (Stalled, "stalled")];
        for (activity, code) in endings {
            let ended = status(activity, 20, 1010);
            let with_last_words = status(activity, 20, 1012);
            assert_eq!(told(present(), &[status(Training, 10, 990), ended.clone(), with_last_words]), [code]);
            // Also where the disk's clock is ahead of ours.
            assert!(told(present(), &[ended]).is_empty());
        }
    }

    #[test]
    fn a_log_that_is_attached_later_and_a_run_that_is_moved_in_are_old_news() {
        let old = Status { diverged_at: Some(5), ..status(Crashed, 20, 500) };
        assert!(told(present(), &[Status::default(), old.clone()]).is_empty());
        assert!(told(newcomer(), &[old]).is_empty());
        assert_eq!(told(newcomer(), &[status(Crashed, 0, 1005)]), ["crashed"]);
    }

    #[test]
    fn the_last_save_is_no_second_finish_but_a_failed_upload_and_a_longer_run_are_told() {
        let story = [
            status(Training, 290, 1001),
            status(Finished, 300, 1002),
            status(Training, 300, 1003),
            status(Finished, 300, 1090),
            Status { warning: Some("HTTPError".into()), ..status(Finished, 300, 1200) },
            status(Training, 310, 2000),
            status(Finished, 600, 2100),
        ];
        assert_eq!(told(present(), &story), ["finished", "failed_after_finish", "finished"]);
    }

    #[test]
    fn a_resume_that_crashes_at_the_same_step_is_told_again_even_if_it_was_never_seen_training() {
        let crash = |heard| status(Crashed, 150, heard);
        assert_eq!(told(present(), &[crash(900), status(Training, 110, 1100), crash(1105)]), ["crashed"]);
        assert_eq!(told(present(), &[crash(900), crash(1100), crash(1200)]), ["crashed", "crashed"]);
    }

    #[test]
    fn a_divergence_is_told_once_in_each_launch() {
        let diverged = |step, heard| Status { diverged_at: Some(step), ..status(Training, heard, heard) };
        let mut story = vec![status(Training, 10, 1001), diverged(50, 1002), status(Training, 70, 1003)];
        story.extend([diverged(50, 1004), diverged(40, 1005)]);
        assert_eq!(told(present(), &story), ["diverged"]);
        story.extend([status(Interrupted, 90, 1006), status(Training, 10, 1100), diverged(50, 1101)]);
        assert_eq!(told(present(), &story), ["diverged", "interrupted", "diverged"]);
    }

    #[test]
    fn a_full_disk_is_foretold_once_and_only_of_a_run_that_trains() {
        let report = |free| {
            let issue = Issue::DiskWillFill { step: 400, free: Size(free), each: Size(9), spare: Size(0) };
            Report { findings: vec![issue.warning("/runs/act")], ..Report::default() }
        };
        let count = |activity, reports: &[Report]| {
            let mut lookout = present();
            let status = status(activity, 100, 1001);
            reports.iter().map(|report| lookout.look(&run(), Some(&status), Some(report)).len()).sum::<usize>()
        };
        assert_eq!(count(Training, &[Report::default(), report(20), Report::default(), report(10)]), 1);
        assert_eq!(count(Training, &[report(20), report(10)]), 0);
        assert_eq!(count(Crashed, &[Report::default(), report(20)]), 0);
    }
}
