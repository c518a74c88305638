//! A report on runs, as one HTML page that loads nothing from elsewhere.

mod charts;
mod checkpoints;
mod markup;

use std::time::SystemTime;

use markup::{Cell, Markup};

use super::{Lang, curves, numbers, runs, say, status};
use crate::core::catalog::status::Activity;
use crate::core::run::params;
use crate::workspace::dossier::Dossier;

pub fn html(lang: Lang, dossiers: &[Dossier]) -> String {
    let title = match dossiers {
        [one] => say!(lang, "report_title_one", name = &one.run.name),
        _ => say!(lang, "report_title_several", count = dossiers.len()),
    };
    let mut page = Markup::default();
    page.text("h1", "", &title);
    page.text("p", "weak", &say!(lang, "report_written", time = numbers::time(SystemTime::now())));
    if dossiers.len() > 1 {
        page.element("section", "", |section| summary(section, lang, dossiers));
    }
    for (place, dossier) in dossiers.iter().enumerate() {
        page.anchor(place);
        page.element("section", "", |section| {
            heading(section, lang, dossier);
            checkpoints::write(section, lang, dossier);
            let charts = charts::of_run(lang, dossier, place);
            if !charts.is_empty() {
                section.text("h3", "", &lang.say("tab_curves"));
                section.charts(&charts, lang);
            } else if !dossier.run.is_lone_model() {
                section.text("p", "weak", &lang.say("curves_no_source"));
            }
            parameters(section, lang, dossier);
        });
    }
    page.into_document(&title, lang)
}

fn state(lang: Lang, dossier: &Dossier) -> Cell {
    let Some(activity) = dossier.progress.status.activity else {
        let key = if dossier.run.is_lone_model() { "overview_model" } else { "status_unknown" };
        return Cell::new("badge weak", lang.say(key));
    };
    let class = match activity {
        Activity::Training => "badge info",
        Activity::Finished => "badge good",
        Activity::Crashed => "badge error",
        Activity::Interrupted | Activity::Stalled => "badge warning",
    };
    Cell::new(class, curves::activity(lang, activity))
}

fn badges(markup: &mut Markup, lang: Lang, dossier: &Dossier) {
    markup.cells("span", &[state(lang, dossier)]);
    if let Some(step) = dossier.progress.status.diverged_at {
        markup.text("span", "badge error", &say!(lang, "status_diverged_badge", step = step));
    }
}

fn summary(section: &mut Markup, lang: Lang, dossiers: &[Dossier]) {
    let titles = [
        Cell::new("", lang.say("column_name")),
        Cell::new("", lang.say("column_state")),
        Cell::new("number", lang.say("column_step")),
        Cell::new("number", lang.say("overview_loss")),
        Cell::new("", lang.say("report_newest")),
    ];
    section.table_of(&titles, |body| {
        for (place, dossier) in dossiers.iter().enumerate() {
            let status = &dossier.progress.status;
            let newest = dossier.run.newest_finished().and_then(|saved| dossier.verdicts.of(&saved.path));
            body.element("tr", "", |row| {
                row.element("td", "", |cell| cell.link(place, &dossier.run.name));
                row.element("td", "", |cell| badges(cell, lang, dossier));
                row.text("td", "number", &status.step.map_or(numbers::DASH.to_owned(), numbers::count));
                row.text("td", "number", &status.loss.map_or(numbers::DASH.to_owned(), numbers::real));
                match newest {
                    Some(checked) => {
                        row.cells("td", &[checkpoints::verdict(lang, dossier, checked, checked.inference)])
                    }
                    None => row.text("td", "weak", numbers::DASH),
                }
            });
        }
    });
    let charts = charts::of_all(lang, dossiers);
    if !charts.is_empty() {
        section.text("h3", "", &lang.say("tab_curves"));
        section.charts(&charts, lang);
    }
}

fn heading(section: &mut Markup, lang: Lang, dossier: &Dossier) {
    let run = &dossier.run;
    let status = &dossier.progress.status;
    let notes = &dossier.choice.notes;
    section.text("h2", "", &run.name);
    section.text("p", "weak code", &run.path.display().to_string());
    section.element("p", "", |line| {
        badges(line, lang, dossier);
        for tag in &notes.tags {
            line.text("span", "badge weak", tag);
        }
        let mut facts: Vec<String> = [run.policy(), run.dataset()].into_iter().flatten().map(str::to_owned).collect();
        facts.extend(curves::progress(lang, status));
        line.text("span", "", &facts.join(" · "));
    });
    if !notes.note.is_empty() {
        section.text("p", "", &notes.note);
    }
    for notice in status::notices(lang, run, status) {
        section.element("div", if notice.is_error { "notice of-error" } else { "notice of-warning" }, |block| {
            block.text("p", "strong", &notice.headline);
            if let Some(line) = &notice.quoted {
                block.text("pre", "", line);
            }
            if let Some(advice) = &notice.advice {
                block.text("p", "", advice);
            }
        });
    }
    if status::wants_resume(run, status) {
        let (sentence, command) = status::resume(lang, run, status, &dossier.verdicts);
        section.text("p", "", &sentence);
        if let Some(command) = command {
            if let Some(place) = command.place(lang) {
                section.text("p", "", &place);
            }
            section.text("pre", "", &command.to_string());
        }
    }
    for fault in dossier.progress.metrics.faults.iter().chain(&dossier.choice.faults) {
        section.text("p", "warning", &lang.error(fault));
    }
}

/// What was changed, or the main parameters where no defaults are known.
fn parameters(section: &mut Markup, lang: Lang, dossier: &Dossier) {
    let title = |key| Cell::new("", lang.say(key));
    let mut rows = Vec::new();
    let Some(changed) = &dossier.changed else {
        for row in dossier.run.config(None).map(params::cards).unwrap_or_default().iter().flat_map(|card| &card.rows) {
            rows.push(vec![Cell::new("code", row.label), Cell::new("code", runs::parameter(row))]);
        }
        if !rows.is_empty() {
            section.text("h3", "", &lang.say("tab_parameters"));
            section.table(&["column_key", "column_value"].map(title), &rows);
        }
        return;
    };
    section.text("h3", "", &say!(lang, "changed_title", release = changed.release.as_str()));
    for setting in &changed.settings {
        rows.push(vec![
            Cell::new("code", &setting.key),
            Cell::new("code strong", runs::value(&setting.value)),
            Cell::new("code weak", runs::value(&setting.default)),
        ]);
    }
    if rows.is_empty() {
        section.text("p", "weak", &lang.say("changed_none"));
    } else {
        section.table(&["column_key", "changed_value", "changed_default"].map(title), &rows);
    }
}
