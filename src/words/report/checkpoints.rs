//! The part of a report on a run's checkpoints: verdicts, findings and trials.

use super::markup::{Cell, Markup};
use crate::core::check::{Checked, Issue, Severity, Verdict};
use crate::core::choice::{Basis, Candidate, Conclusion};
use crate::words::{Lang, choice, findings, numbers, replay, say};
use crate::workspace::dossier::Dossier;
use crate::workspace::replay::Row;

pub fn write(section: &mut Markup, lang: Lang, dossier: &Dossier) {
    if !dossier.choice.rows.is_empty() {
        section.text("h3", "", &lang.say("tab_checkpoints"));
        // A language model goes on no robot, and one model leaves no choice.
        if !dossier.run.layout.is_transformers() && !dossier.run.is_lone_model() {
            let conclusion = choice::all_replayed_badly(lang, &dossier.choice, dossier.replays.as_ref())
                .unwrap_or_else(|| choice::conclusion(lang, &dossier.choice.conclusion, &dossier.choice.rows));
            section.text("p", "strong", &conclusion);
            replay_of_winner(section, lang, dossier);
        }
        table(section, lang, dossier);
        if let Some(robot) = dossier.verdicts.unsupplied_robot_command() {
            let sentence = say!(lang, "report_unsupplied", inputs = lang.list(&robot.unsupplied));
            section.text("p", "notice of-warning", &sentence);
        }
        if dossier.choice.rows.iter().any(Candidate::is_tried) {
            section.text("p", "weak", &lang.say("choice_intervals"));
        }
        if dossier.verdicts.all().any(|checked| !checked.is_scanned) {
            section.text("p", "weak", &lang.say("report_unscanned"));
        }
    }
    all_findings(section, lang, dossier);
    if dossier.run.is_lone_model() {
        evidence(section, lang, dossier);
    }
    trials(section, lang, dossier);
}

fn replay_of_winner(section: &mut Markup, lang: Lang, dossier: &Dossier) {
    let Conclusion::Winner { row, basis } = dossier.choice.conclusion else { return };
    let Some((winner, replays)) = dossier.choice.rows.get(row).zip(dossier.replays.as_ref()) else { return };
    let Some(warning) = replay::warning(lang, replays, &winner.path) else { return };
    match basis {
        Basis::Simulation => section.text("p", "notice of-warning", &warning),
        Basis::Robot => section.text("p", "", &say!(lang, "choice_despite_replay", checkpoint = choice::name(winner))),
    }
}

/// A download has no curves or log, so the reader needs to know how far its verdict goes.
fn evidence(section: &mut Markup, lang: Lang, dossier: &Dossier) {
    let Some(checked) = dossier.verdicts.checkpoints.first() else { return };
    let done: Vec<_> = checked.evidence.iter().map(|one| lang.tell(one)).collect();
    let not_done: Vec<_> = checked.unchecked.iter().map(|one| lang.tell(one)).collect();
    for (title, lines) in [("evidence_title", done), ("unchecked_title", not_done)] {
        if !lines.is_empty() {
            section.text("h3", "", &lang.say(title));
        }
        for line in lines {
            section.text("p", "", &line);
        }
    }
}

pub fn verdict(lang: Lang, dossier: &Dossier, checked: &Checked, verdict: Verdict) -> Cell {
    match verdict {
        Verdict::Unknown if !checked.is_scanned => Cell::new("weak", lang.say("verdict_unscanned")),
        Verdict::Unknown => Cell::new("weak", findings::verdict(lang, verdict)),
        Verdict::Ok if dossier.verdicts.has_old_layout() => Cell::new("warning", lang.say("verdict_only_old")),
        Verdict::Ok => Cell::new("good", findings::verdict(lang, verdict)),
        Verdict::Wrong | Verdict::Error => Cell::new("error strong", findings::verdict(lang, verdict)),
    }
}

/// A column of figures: the key of its title, and a checkpoint's figure.
type Figures = (&'static str, fn(&Candidate) -> Option<String>);

const FIGURES: [Figures; 4] = [
    ("report_training_loss", |row| row.training_loss.map(numbers::real)),
    ("report_held_out_loss", |row| row.held_out_loss.map(numbers::real)),
    ("report_simulated", |row| row.simulated.as_ref().map(|simulated| choice::rate(&simulated.rate))),
    ("report_trials", |row| row.trials.as_ref().map(choice::counted_rate)),
];

fn table(section: &mut Markup, lang: Lang, dossier: &Dossier) {
    let candidates = &dossier.choice.rows;
    let filled: Vec<_> = FIGURES.iter().filter(|(_, of)| candidates.iter().any(|row| of(row).is_some())).collect();
    let first = if dossier.run.is_lone_model() { "overview_model" } else { "column_step" };
    let mut titles: Vec<_> =
        [first, findings::inference_title(&dossier.run, Some(&dossier.verdicts)), "verdict_resume"]
            .map(|key| Cell::new("", lang.say(key)))
            .into();
    titles.extend(filled.iter().map(|(key, _)| Cell::new("number", lang.say(key))));
    let replays = dossier.replays.as_ref().filter(|replays| !replays.rows.is_empty());
    if replays.is_some() {
        titles.push(Cell::new("number", lang.say("replay_column_choice")));
    }
    let mut rows = Vec::new();
    for candidate in candidates {
        let Some(checked) = dossier.verdicts.of(&candidate.path) else { continue };
        let mut row = vec![Cell::new("", choice::name(candidate)), verdict(lang, dossier, checked, checked.inference)];
        if checked.is_weights_only() {
            row.push(Cell::new("weak", lang.say("state_weights_only")));
        } else {
            row.push(verdict(lang, dossier, checked, checked.resume));
        }
        for (_, of) in &filled {
            row.push(Cell::new("number", of(candidate).unwrap_or_else(|| numbers::DASH.to_owned())));
        }
        if let Some(replays) = replays {
            row.push(replayed(lang, replays.row(&candidate.path)));
        }
        rows.push(row);
    }
    section.table(&titles, &rows);
    if let Some(replays) = replays {
        section.text("p", "weak", &replay::episodes(lang, replays));
        section.text("p", "weak", &lang.say("replay_meaning"));
    }
}

fn replayed(lang: Lang, row: Option<&Row>) -> Cell {
    let Some(row) = row else { return Cell::new("number", numbers::DASH) };
    match &row.score {
        Some(score) if score.flags.is_empty() => Cell::new("number", replay::error(score.mae)),
        Some(score) => {
            Cell::new("number error", format!("{} · {}", replay::error(score.mae), replay::result(lang, row)))
        }
        None => Cell::new("number error", replay::result(lang, row)),
    }
}

fn all_findings(section: &mut Markup, lang: Lang, dossier: &Dossier) {
    let mut groups = findings::grouped(&dossier.verdicts);
    // The table says that already.
    groups.retain(|group| group.finding.issue != Issue::NotScanned);
    if !groups.is_empty() {
        section.text("h3", "", &lang.say("findings_title"));
    }
    for findings::Group { finding, checkpoints } in groups {
        let class = match finding.severity {
            Severity::Error => "notice of-error",
            Severity::Warning => "notice of-warning",
            Severity::Note => "notice",
        };
        let mut place = vec![lang.say(&format!("severity_{}", finding.severity.code()))];
        place.extend(findings::scope(lang, &checkpoints));
        place.push(findings::file(&dossier.run, finding));
        section.element("div", class, |block| {
            block.text("p", "strong", &lang.tell(&finding.issue));
            block.text("p", "", &findings::fix(lang, &finding.issue));
            block.text("p", "weak", &place.join(" · "));
        });
    }
}

fn trials(section: &mut Markup, lang: Lang, dossier: &Dossier) {
    let mut rows = Vec::new();
    for trial in &dossier.choice.notes.trials {
        rows.push(vec![
            Cell::new("", trial.step.map_or_else(|| trial.folder.clone(), numbers::count)),
            Cell::new("", numbers::time(trial.time)),
            Cell::new(if trial.is_success { "good" } else { "error" }, choice::outcome(lang, trial.is_success)),
            Cell::new("", &trial.note),
        ]);
    }
    if !rows.is_empty() {
        section.text("h3", "", &lang.say("report_trials"));
        let titles = ["column_step", "report_trial_time", "report_trial_result", "report_trial_note"];
        section.table(&titles.map(|key| Cell::new("", lang.say(key))), &rows);
    }
}
