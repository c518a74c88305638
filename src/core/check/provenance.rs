//! The record in a copied model of what only its source could know: the run's log, its other checkpoints, its dataset.
//!
//! Anyone may have written it. So it can add findings and never take one away, and it holds values and no commands.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::recording::Recording;
use super::{Checked, Finding, Issue, Verdict};
use crate::core::coded::{Arg, Coded};
use crate::core::error::Result;
use crate::core::files::{self, Look, MB};
use crate::core::save::{self, Existing};
use crate::core::weights::fingerprint;

pub const FILE: &str = "trainscope_source.json";
/// It rises when a reader of the version before would misjudge a record. Keys may be added without that.
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Provenance {
    version: u64,
    /// The checkpoint that was copied, with its host.
    pub source: String,
    step: Option<u64>,
    /// The fingerprint of each file of weights, by its name.
    weights: BTreeMap<String, String>,
    findings: Vec<Recorded>,
    pub recording: Option<Recording>,
}

/// A finding at the source that kept the model from being OK.
#[derive(Serialize, Deserialize)]
struct Recorded {
    code: String,
    /// The code of a verdict.
    inference: String,
    /// The numbers in its sentence that are finite.
    figures: BTreeMap<String, f64>,
}

/// The findings that go with a copy. What the source could not look for, the copy's machine looks for by itself.
pub fn travelling(checked: &Checked) -> Vec<&Finding> {
    let travels = |finding: &&Finding| {
        let is_of_the_machine =
            matches!(finding.issue, Issue::BaseModelElsewhere { .. } | Issue::NamedFolderElsewhere { .. });
        finding.inference != Verdict::Ok && !is_of_the_machine
    };
    checked.findings.iter().filter(travels).collect()
}

impl Provenance {
    /// Writes the record into `folder`, which holds the copy of the checkpoint.
    pub fn write(checked: &Checked, folder: &Path) -> Result<()> {
        let record = Self {
            version: VERSION,
            source: checked.path.display().to_string(),
            step: checked.step,
            weights: fingerprints(folder),
            findings: travelling(checked).into_iter().map(Recorded::of).collect(),
            recording: checked.recording.clone(),
        };
        let text = serde_json::to_string_pretty(&record).unwrap_or_default() + "\n";
        save::write(&folder.join(FILE), text.as_bytes(), Existing::Replace)
    }

    /// Nothing if the model in `folder` has no record, and the issue if it has one that cannot be used.
    pub fn read(folder: &Path) -> Option<Result<Self, Issue>> {
        let path = folder.join(FILE);
        if !path.is_there() && !path.is_a_link() {
            return None;
        }
        let parsed = files::read(&path, MB).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        let Some(mut record) = parsed.filter(|record| record.version == VERSION) else {
            return Some(Err(Issue::SourceRecordUnreadable));
        };
        if record.weights != fingerprints(folder) {
            return Some(Err(Issue::SourceRecordForeign));
        }
        if let Some(recording) = &mut record.recording {
            // A terminal obeys a control character even inside quotes.
            recording.task.take_if(|task| task.contains(char::is_control));
            recording.fps.take_if(|fps| *fps <= 0.0);
        }
        Some(Ok(record))
    }

    /// Its findings as findings of `file`, apart from those that the copy shows by itself and as gravely.
    pub fn findings(&self, file: &Path, own: &[Finding]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for recorded in &self.findings {
            let verdict = recorded.verdict();
            if !own.iter().any(|finding| finding.issue.code() == recorded.code && finding.inference >= verdict) {
                let issue = recorded.of_training().unwrap_or(Issue::FoundAtSource { code: recorded.code.clone() });
                findings.push(issue.judged(file, verdict, Verdict::Ok));
            }
        }
        findings
    }
}

impl Recorded {
    fn of(finding: &Finding) -> Self {
        let code = match &finding.issue {
            // A copy of a copy.
            Issue::FoundAtSource { code } => code.clone(),
            issue => issue.code().to_owned(),
        };
        let mut figures = BTreeMap::new();
        for (name, value) in finding.issue.args() {
            let figure = match value {
                Arg::Count(count) => count as f64,
                Arg::Real(real) if real.is_finite() => real,
                _ => continue,
            };
            figures.insert(name.to_owned(), figure);
        }
        Self { code, inference: finding.inference.code().to_owned(), figures }
    }

    /// Never OK, whatever the file says.
    fn verdict(&self) -> Verdict {
        let mut grave = [Verdict::Wrong, Verdict::Error].into_iter();
        grave.find(|verdict| verdict.code() == self.inference).unwrap_or(Verdict::Unknown)
    }

    /// The issues of a training that ran away, which a copy tells in the source's words.
    fn of_training(&self) -> Option<Issue> {
        let real = |name: &str| self.figures.get(name).copied();
        let count = |name: &str| real(name).map(|figure| figure as u64);
        Some(match self.code.as_str() {
            "saved_after_leap" => {
                Issue::SavedAfterLeap { step: count("step")?, level: real("level")?, peak: real("peak")? }
            }
            "loss_leapt_at_save" => {
                Issue::LossLeaptAtSave { step: count("step")?, level: real("level")?, peak: real("peak")? }
            }
            "saved_after_non_finite" => Issue::SavedAfterNonFinite { step: count("step")? },
            "weights_grew" => Issue::WeightsGrew { times: count("times")?, since: count("since")? },
            _ => return None,
        })
    }
}

fn fingerprints(folder: &Path) -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for entry in files::list(folder).unwrap_or_default() {
        let holds_tensors = matches!(files::extension(&entry.path).as_str(), "safetensors" | "bin");
        if holds_tensors && fingerprint::is_of_weights(&entry.name) {
            all.insert(entry.name, fingerprint::of(&entry.path).unwrap_or_default());
        }
    }
    all
}
