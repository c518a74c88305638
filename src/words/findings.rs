//! Verdicts and findings.

use super::{Lang, numbers, say};
use crate::core::check::{Checked, Finding, Issue, Report, Verdict, commands};
use crate::core::coded::Coded;
use crate::core::error::Cause;
use crate::core::prompts::{Budget, Prompt, TextUse};
use crate::core::run::Run;

/// A model that was never meant for a resume does not fail one.
pub fn resume_verdict(lang: Lang, checked: &Checked) -> String {
    if checked.is_weights_only() { lang.say("state_weights_only") } else { verdict(lang, checked.resume) }
}

pub fn verdict(lang: Lang, verdict: Verdict) -> String {
    lang.say(&format!("verdict_{}", verdict.code()))
}

/// The key of what the first verdict is called. It must not promise a robot to a language model, or to a policy that
/// takes an input which no robot gives.
pub fn inference_title(run: &Run, report: Option<&Report>) -> &'static str {
    // A download may lack the training's config, and a checkpoint that is not sound has no robot command.
    let takes_environment = !commands::environment_inputs(&run.newest_config()["policy"]).is_empty();
    if run.layout.is_transformers() {
        "verdict_inference_of_model"
    } else if takes_environment || report.and_then(Report::unsupplied_robot_command).is_some() {
        "verdict_inference_off_robot"
    } else {
        "verdict_inference"
    }
}

/// What to do about a finding. A file that is merely out of reach needs no replacing.
pub fn fix(lang: Lang, issue: &Issue) -> String {
    let args = issue.args();
    let is_given = |cause: &Cause| args.contains(&("cause", cause.clone().into()));
    [Cause::Denied, Cause::LfsPointer]
        .into_iter()
        .find(is_given)
        .map_or_else(|| lang.fix(issue), |cause| lang.fix(&cause))
}

/// Which checkpoint to take, where the newest will not do.
pub fn last_sound(lang: Lang, report: &Report) -> Option<String> {
    Some(say!(lang, "verdict_last_sound", step = report.last_sound()?.step?))
}

/// One finding, and the checkpoints that have it.
pub struct Group<'a> {
    pub finding: &'a Finding,
    pub checkpoints: Vec<&'a Checked>,
}

/// Worst first, with a finding that several checkpoints share standing once, for the newest of them.
pub fn grouped(report: &Report) -> Vec<Group<'_>> {
    let mut groups = Vec::<Group<'_>>::new();
    for checked in report.all().rev() {
        // A copy repeats what its original has, and an averaged model is not meant to be resumed.
        let is_copy = report.copies.iter().any(|copy| copy.path == checked.path);
        for finding in checked.findings.iter().filter(|finding| !is_copy || finding.inference >= Verdict::Wrong) {
            // Its advice is to train on from these weights.
            if finding.issue == Issue::NoTrainingState && checked.inference >= Verdict::Wrong {
                continue;
            }
            let is_same = |group: &&mut Group<'_>| {
                let is_of_folder = finding.file == checked.path;
                group.finding.issue == finding.issue
                    && (is_of_folder || group.finding.file.file_name() == finding.file.file_name())
            };
            match groups.iter_mut().find(is_same) {
                Some(_) if is_copy => {}
                Some(group) => group.checkpoints.insert(0, checked),
                None => groups.push(Group { finding, checkpoints: if is_copy { Vec::new() } else { vec![checked] } }),
            }
        }
    }
    groups.extend(report.findings.iter().map(|finding| Group { finding, checkpoints: Vec::new() }));
    groups.sort_by_key(|group| std::cmp::Reverse((group.finding.severity, group.finding.inference)));
    groups
}

/// Which checkpoints, if they have steps.
pub fn scope(lang: Lang, checkpoints: &[&Checked]) -> Option<String> {
    match checkpoints.iter().filter_map(|checked| checked.step).collect::<Vec<_>>().as_slice() {
        [] => None,
        [step] => Some(say!(lang, "checkpoint_step", step = *step)),
        few @ ([_, _] | [_, _, _]) => {
            Some(say!(lang, "findings_steps", steps = lang.list(few.iter().map(|step| numbers::count(*step)))))
        }
        all @ [first, .., last] => Some(say!(lang, "findings_range", count = all.len(), first = *first, last = *last)),
    }
}

/// Why a policy has no prompts to show, if it has none.
pub fn without_prompts(lang: Lang, text_use: &TextUse) -> Option<String> {
    match text_use {
        TextUse::Tokenized(_) => None,
        TextUse::Ignored(policy) => Some(say!(lang, "prompts_ignored", policy = policy)),
        TextUse::Opaque(policy) => Some(say!(lang, "prompts_opaque", policy = policy)),
    }
}

/// The limit, and what happens beyond it.
pub fn budget(lang: Lang, budget: Budget) -> String {
    let key = if budget.truncates { format!("prompts_cut_{}", budget.side.code()) } else { "prompts_uncut".into() };
    say!(lang, &key, limit = budget.max_length)
}

pub fn tokens_used(lang: Lang, prompt: &Prompt, limit: usize) -> String {
    let tokens = prompt.worst.encoding.ids.len();
    match &prompt.best {
        Some(best) => {
            say!(lang, "prompts_used_between", least = best.encoding.ids.len(), tokens = tokens, limit = limit)
        }
        None => say!(lang, "prompts_used", tokens = tokens, limit = limit),
    }
}

/// From the run's folder, where it lies in that.
pub fn file(run: &Run, finding: &Finding) -> String {
    if finding.file.starts_with(&run.path) { run.relative(&finding.file) } else { finding.file.display().to_string() }
}
