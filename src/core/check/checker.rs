//! Judging the checkpoints of a request: from memory where nothing has changed, and otherwise by the rules.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use super::dependencies::Dependencies;
use super::extents::Extents;
use super::facts::{Facts, Subject};
use super::memory::{Memory, Remembered};
use super::report::worst_first;
use super::{Checked, Depth, Issue, Report, Request, Verdict, commands, evidence, rules, warnings, witnesses};
use crate::core::episodes::{Audits, Outlines};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::reads::{self, Reads};
use crate::core::run::{Checkpoint, Last};
use crate::core::store::Store;
use crate::core::weights::Scans;

/// Keeps what is slow to work out, for all runs.
pub struct Checker {
    pub scans: Scans,
    pub audits: Audits,
    pub(super) tokenizers: Extents,
    outlines: Outlines,
    memory: Memory,
}

/// A checkpoint that was asked for, with the others that its verdict depends on.
struct Case<'a> {
    checkpoint: &'a Checkpoint,
    neighbours: Vec<&'a Arc<Checkpoint>>,
    for_growth: Vec<&'a Arc<Checkpoint>>,
    /// The findings of the whole run are worked out with this one.
    speaks_for_run: bool,
    key: u64,
}

impl Checker {
    pub fn new(store: &Store) -> Self {
        Self {
            scans: Scans::new(store),
            audits: Audits::new(store),
            tokenizers: Extents::new(store),
            outlines: Outlines::default(),
            memory: Memory::default(),
        }
    }

    /// Judges the requested checkpoints in step order. At [`Depth::Values`], reads every weight not yet scanned.
    /// A damaged file is a finding; the only error is cancellation.
    pub fn check(&self, request: &Request<'_>, job: &Job) -> Result<Report> {
        let run = request.run;
        let recalled = self.memory.recall(&request.run.path);
        let dependencies = Dependencies::new(request, &self.outlines, &self.audits, job);
        let cases = cases(&dependencies);
        let recall = |case: &Case<'_>| {
            let known = recalled.get(&case.checkpoint.path, case.key)?;
            let is_deep_enough = known.checked.is_scanned || request.depth == Depth::Headers;
            (is_deep_enough && (known.of_run.is_some() || !case.speaks_for_run)).then_some(known)
        };
        let open: Vec<_> = cases.iter().filter(|case| recall(case).is_none()).collect();
        let (judged, outside) = self.judge_all(&open, &dependencies, job)?;
        reads::depend_on(&outside);

        let mut report = Report::default();
        let mut fresh = judged.iter();
        for case in &cases {
            let Some(verdict) = recall(case).or_else(|| fresh.next()) else { continue };
            let is_copy = request.only.is_none() && case.checkpoint.copy_name.is_some();
            if is_copy { &mut report.copies } else { &mut report.checkpoints }.push(verdict.checked.clone());
            if case.speaks_for_run {
                report.findings = verdict.of_run.clone().unwrap_or_default();
            }
        }
        if cases.is_empty() {
            report.findings = worst_first(warnings::of_run(&dependencies));
        }
        if report.all().any(|checked| !checked.is_scanned) {
            reads::depend_on_flag(&recalled.scanned);
        }
        if !judged.is_empty() {
            self.memory.keep(&run.path, judged, outside, request.depth == Depth::Values);
        }
        Ok(report)
    }

    pub fn forget(&self, run: &Path) {
        self.memory.forget(run);
    }

    /// Gives the verdicts, and what they have read outside the checkpoints that their keys stand for.
    fn judge_all<'a>(
        &self,
        cases: &[&Case<'a>],
        dependencies: &'a Dependencies<'a>,
        job: &Job,
    ) -> Result<(Vec<Remembered>, Reads)> {
        let request = dependencies.request;
        if request.depth == Depth::Values {
            for case in cases {
                // The rules read these headers again, and that is what counts as read.
                reads::record(|| announce(&Facts::new(case.checkpoint, dependencies), job));
                job.check_cancelled()?;
            }
        }
        let mut judged = Vec::new();
        let mut outside = Reads::default();
        // Only the facts of one case are kept, so memory does not grow with the number of checkpoints.
        let mut at_hand = HashMap::<&Path, Facts<'_>>::new();
        for case in cases {
            let involved: Vec<&Checkpoint> =
                case.neighbours.iter().map(|other| &***other).chain([case.checkpoint]).collect();
            at_hand.retain(|path, _| involved.iter().any(|checkpoint| checkpoint.path == *path));
            for &checkpoint in &involved {
                at_hand.entry(&checkpoint.path).or_insert_with(|| Facts::new(checkpoint, dependencies));
            }
            let subject = Subject {
                own: &at_hand[case.checkpoint.path.as_path()],
                neighbours: case.neighbours.iter().map(|other| &at_hand[other.path.as_path()]).collect(),
                for_growth: &case.for_growth,
                run: request.run,
                dependencies,
                checker: self,
                scan: (request.depth == Depth::Values).then_some(job),
            };
            let (verdict, mut read) = reads::record(|| Remembered {
                key: case.key,
                checked: Arc::new(judge(&subject)),
                of_run: case
                    .speaks_for_run
                    .then(|| worst_first([warnings::of_run(dependencies), warnings::of_newest(&subject)].concat())),
            });
            job.check_cancelled()?;
            // A download's folder is its run's too, and holds more than the files that its key stands for.
            let keyed = involved.iter().copied().chain(case.for_growth.iter().map(|other| &***other));
            let keyed: Vec<_> = keyed.filter(|checkpoint| checkpoint.path != request.run.path).collect();
            read.retain(|path| keyed.iter().all(|checkpoint| !path.starts_with(&checkpoint.path)));
            outside.add(&read);
            judged.push(verdict);
        }
        Ok((judged, outside))
    }
}

fn announce(facts: &Facts<'_>, job: &Job) {
    for (model, _) in rules::non_finite::models(facts) {
        job.add_to_total(model.elements());
    }
}

fn cases<'a>(dependencies: &Dependencies<'a>) -> Vec<Case<'a>> {
    let request = dependencies.request;
    let run = request.run;
    let asked: Vec<_> = match request.only {
        Some(path) => run.checkpoint(path).into_iter().collect(),
        None => run.with_copies(),
    };
    let saves = || asked.iter().filter(|saved| request.only.is_some() || saved.copy_name.is_none());
    // A save that is under way lacks files, so the run's warnings would vanish until it ends.
    let speaker = saves().rfind(|saved| !run.is_mid_save(saved)).or(saves().next_back()).map(|saved| &saved.path);
    let common = common_key(dependencies);
    let mut fingerprints = HashMap::new();
    let mut cases = Vec::new();
    for &checkpoint in &asked {
        let neighbours = witnesses::neighbours(run, checkpoint);
        let for_growth = witnesses::for_growth(run, checkpoint);
        let mut key = common.clone();
        for other in neighbours.iter().chain(&for_growth).copied().chain([checkpoint]) {
            fingerprints.entry(&other.path).or_insert_with(|| fingerprint(other)).hash(&mut key);
        }
        (checkpoint.state.code(), run.is_mid_save(checkpoint)).hash(&mut key);
        request.loss_at_save(checkpoint).hash(&mut key);
        let speaks_for_run = Some(&checkpoint.path) == speaker;
        cases.push(Case { checkpoint, neighbours, for_growth, speaks_for_run, key: key.finish() });
    }
    cases
}

fn fingerprint(checkpoint: &Checkpoint) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&checkpoint.path, checkpoint.step, &checkpoint.files).hash(&mut hasher);
    hasher.finish()
}

/// All that every verdict of a request depends on, apart from files.
fn common_key(dependencies: &Dependencies<'_>) -> DefaultHasher {
    let request = dependencies.request;
    let config = dependencies.config();
    let mut hasher = DefaultHasher::new();
    (request.dataset, request.tokenizer, request.loss.is_some_and(|loss| loss.has_resumes)).hash(&mut hasher);
    (&config["dataset"], &config["output_dir"]).hash(&mut hasher);
    (matches!(request.run.last, Last::Copy(_) | Last::File), request.run.last == Last::Dangling).hash(&mut hasher);
    hasher
}

fn judge(subject: &Subject<'_>) -> Checked {
    // Before the rules: another thread's scan may end while they run, and they have then not seen its values.
    let was_scanned = rules::non_finite::is_scanned(subject);
    let has_values = was_scanned || subject.scan.is_some();
    let mut findings = rules::apply(subject);
    let awaits_audit = subject.checkpoint.resumable && subject.dependencies.awaits_audit();
    if !has_values || awaits_audit {
        let inference = Verdict::Unknown.when(!has_values);
        findings.push(Issue::NotScanned.judged(&subject.checkpoint.path, inference, Verdict::Unknown));
    }
    let was_rewritten = findings.iter().any(|finding| rules::files::has_changed_since(subject.checkpoint, finding));
    let is_mid_save = was_rewritten || subject.run.is_mid_save(subject.checkpoint);
    if is_mid_save {
        findings = rules::files::while_saving(subject, &findings);
    }
    let findings = worst_first(findings);
    let (evidence, unchecked) = evidence::of(subject, has_values, !awaits_audit);
    let mut checked = Checked {
        path: subject.checkpoint.path.clone(),
        step: subject.checkpoint.step,
        inference: findings.iter().map(|finding| finding.inference).max().unwrap_or_default(),
        resume: findings.iter().map(|finding| finding.resume).max().unwrap_or_default(),
        is_scanned: has_values && !awaits_audit && !was_rewritten,
        evidence,
        unchecked,
        findings,
        commands: Vec::new(),
        restart: None,
        recording: if has_values { subject.recording() } else { None },
    };
    if !is_mid_save {
        checked.commands = commands::offered(subject, &checked);
        checked.restart = commands::restart(subject, &checked);
    }
    checked
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::core::places::Places;
    use crate::core::run::{Layout, Run};

    const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo/outputs/train/v071_base/checkpoints/000100");

    #[test]
    fn a_file_that_was_finished_after_the_listing_is_no_error() {
        for is_begun in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let step = folder.path().join("checkpoints/000100");
            for entry in walkdir::WalkDir::new(DEMO).into_iter().flatten().filter(|entry| entry.path().is_file()) {
                let copy = step.join(entry.path().strip_prefix(DEMO).unwrap());
                fs::create_dir_all(copy.parent().unwrap()).unwrap();
                fs::copy(entry.path(), copy).unwrap();
            }
            // With a later save begun, this one is not taken to be in the middle of its own.
            fs::create_dir(step.with_file_name("000200")).unwrap();
            let config = step.join("pretrained_model/config.json");
            let whole = fs::read(&config).unwrap();
            fs::remove_file(&config).unwrap();
            if is_begun {
                fs::write(&config, &whole[..40]).unwrap();
            }
            let run = Run::scan(folder.path(), Layout::Steps, None);
            let verdict = || {
                let places = Places::under(folder.path());
                let request = Request {
                    run: &run,
                    only: Some(&step),
                    dataset: None,
                    tokenizer: None,
                    places: &places,
                    loss: None,
                    depth: Depth::Values,
                };
                let store = tempfile::tempdir().unwrap();
                let checker = Checker::new(&Store::in_folder(store.path()));
                checker.check(&request, &Job::default()).unwrap().checkpoints[0].inference
            };
            assert_eq!(verdict(), Verdict::Error);
            fs::write(&config, whole).unwrap();
            assert_eq!(verdict(), Verdict::Unknown);
        }
    }
}
