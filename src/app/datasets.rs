//! The open corpus and the open LeRobot dataset.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::State;
use super::tasks::{Derived, Label};
use super::vocabularies::Serial;
use crate::core::corpus::{self, Corpus, Preview, Reading, Stats};
use crate::core::episodes::{self, Dataset, Problem};
use crate::core::job::Job;
use crate::core::{cpu, files};

const PREVIEWED: usize = 5;
const MOST_FREQUENT: usize = 200;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Text,
    Episodes,
}

pub enum DatasetsCommand {
    OpenCorpus(PathBuf),
    /// With the name of the run that led here, and the episodes that it trained on.
    OpenEpisodes(PathBuf, Option<(String, BTreeSet<u64>)>),
    Show(Kind),
    SetReading(Reading),
    /// Nothing counts characters.
    CountWith(Option<Serial>),
}

pub struct Report {
    pub stats: Stats,
    pub frequent: Vec<(u32, u64)>,
}

impl Report {
    fn new(stats: Stats) -> Arc<Self> {
        Arc::new(Self { frequent: stats.most_frequent(MOST_FREQUENT), stats })
    }
}

#[derive(Default)]
pub struct Datasets {
    pub kind: Kind,
    pub corpus: Option<PathBuf>,
    pub reading: Reading,
    pub counted_with: Option<Serial>,
    /// Until the user chooses, the playground's first vocabulary counts.
    has_chosen: bool,
    /// With whether any file is plain text.
    pub preview: Derived<(Preview, bool)>,
    pub report: Derived<Arc<Report>>,
    so_far: Arc<Mutex<Option<Arc<Report>>>>,
    pub episodes_root: Option<PathBuf>,
    pub trained_on: Option<(String, BTreeSet<u64>)>,
    pub episodes: Derived<Dataset>,
    /// What the audit finds. It takes longer than the figures, which do not wait for it.
    pub problems: Derived<Vec<Problem>>,
    /// Rises with each opening, so that opening a file again reads it again.
    pub openings: u64,
}

impl Datasets {
    /// The finished report, or the figures so far.
    pub fn current_report(&self) -> Option<Arc<Report>> {
        self.report
            .value()
            .cloned()
            .or_else(|| self.so_far.lock().ok()?.clone().filter(|_| self.report.outcome().is_none()))
    }

    pub fn open_path(&self) -> Option<&PathBuf> {
        if self.kind == Kind::Text { self.corpus.as_ref() } else { self.episodes_root.as_ref() }
    }

    pub(super) fn apply(&mut self, command: DatasetsCommand) {
        match command {
            DatasetsCommand::OpenCorpus(path) => {
                (self.kind, self.corpus, self.reading) = (Kind::Text, Some(path), Reading::default());
                self.openings += 1;
            }
            DatasetsCommand::OpenEpisodes(root, trained_on) => {
                (self.kind, self.episodes_root, self.trained_on, self.episodes) =
                    (Kind::Episodes, Some(root), trained_on, Derived::default());
                self.problems = Derived::default();
            }
            DatasetsCommand::Show(kind) => self.kind = kind,
            DatasetsCommand::SetReading(reading) => self.reading = reading,
            DatasetsCommand::CountWith(serial) => (self.counted_with, self.has_chosen) = (serial, true),
        }
    }
}

impl State {
    pub(super) fn read_datasets(&mut self) {
        if !self.datasets.has_chosen {
            self.datasets.counted_with = self.vocabularies.shown.first().copied();
        }
        let Datasets {
            kind,
            corpus,
            reading,
            counted_with,
            preview,
            report,
            so_far,
            episodes_root,
            episodes,
            problems,
            openings,
            ..
        } = &mut self.datasets;
        if let Some(root) = episodes_root.clone().filter(|_| *kind == Kind::Episodes) {
            episodes.keep(&self.jobs, root.clone(), (), || {
                (Label("job_reading", files::name(&root)), move |job: &Job| Dataset::read(&root, job))
            });
        }
        if let Some(root) = episodes.value().map(|dataset| &dataset.root).filter(|_| *kind == Kind::Episodes) {
            problems.keep(&self.jobs, root.clone(), (), || {
                let (root, audits) = (root.clone(), self.jobs.workspace.checker().audits.clone());
                (Label("job_checking", files::name(&root)), move |job: &Job| {
                    Ok(audits.of(&Dataset::outline(&root)?, episodes::TOLERANCE, job)?.problems())
                })
            });
        }
        let Some(path) = corpus.as_ref().filter(|_| *kind == Kind::Text) else { return };
        let opener = || {
            let (path, reading) = (path.clone(), reading.clone());
            move || Corpus::open(&[path], reading)
        };
        preview.keep(&self.jobs, *openings, &*reading, || {
            let open = opener();
            (Label("job_reading", files::name(path)), move |_: &Job| {
                open().and_then(|corpus| Ok((corpus.preview(PREVIEWED)?, corpus.has_plain_text())))
            })
        });
        let vocabulary =
            counted_with.and_then(|serial| self.vocabularies.get(serial)).map(|(vocabulary, _)| vocabulary.clone());
        *counted_with = vocabulary.as_ref().map(|vocabulary| vocabulary.serial);
        report.keep(&self.jobs, (*openings, &*reading, *counted_with), (), || {
            *so_far = Arc::default();
            let (open, so_far) = (opener(), so_far.clone());
            let publish = move |stats: &Stats| {
                let report = Report::new(stats.clone());
                so_far.lock().map(|mut slot| *slot = Some(report)).ok();
            };
            let measure = move |job: &Job| {
                corpus::measure(&open()?, vocabulary.as_deref().map(|own| &**own), cpu::cores(), job, &publish)
                    .map(Report::new)
            };
            (Label("job_counting", files::name(path)), measure)
        });
    }
}
