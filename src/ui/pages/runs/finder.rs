//! A search among the open runs, for the home view and the list beside it.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::app::runs::Entry;
use crate::app::tasks::fingerprint;
use crate::core::run::search::Search;
use crate::ui::Cx;
use crate::words::{self, Lang, runs};

#[derive(Default)]
pub struct Finder {
    pub typed: String,
    /// Whether each run matched, with a fingerprint of what that was decided from. Walking every config in every
    /// frame would be slow with a thousand runs.
    decided: HashMap<PathBuf, (u64, bool)>,
}

impl Finder {
    pub fn found<'a>(&mut self, cx: Cx<'a>) -> Vec<&'a Entry> {
        let runs = &cx.state.runs.all;
        let search = Search::parse(&self.typed);
        if search.is_empty() {
            self.decided.clear();
            return runs.values().collect();
        }
        let mut found = Vec::new();
        for (path, entry) in runs {
            let description = description(cx, entry);
            let basis = fingerprint((&self.typed, &description, entry.revision));
            let is_match = match self.decided.get(path) {
                Some(&(known, is_match)) if known == basis => is_match,
                _ => {
                    let is_match = search.matches(&description, entry.run.newest_config());
                    self.decided.insert(path.clone(), (basis, is_match));
                    is_match
                }
            };
            if is_match {
                found.push(entry);
            }
        }
        found
    }
}

fn description(cx: Cx<'_>, entry: &Entry) -> String {
    let run = &entry.run;
    let mut words = vec![runs::label(run)];
    words.extend([run.policy(), run.dataset()].into_iter().flatten().map(str::to_owned));
    words.extend_from_slice(cx.state.notes.tags(&run.path));
    let status = cx.state.curves.status(&run.path);
    // Scripts print the English names, so they are understood in either language.
    for lang in [cx.lang, Lang::English] {
        if let Some(activity) = status.and_then(|status| status.activity) {
            words.push(words::curves::activity(lang, activity));
            if activity == crate::core::catalog::status::Activity::Training {
                words.push(lang.say("home_running"));
            }
        }
        if status.is_some_and(|status| status.diverged_at.is_some()) {
            words.push(lang.say("home_word_diverged"));
        }
    }
    words.join(" ")
}
