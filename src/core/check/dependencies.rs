//! What a checkpoint needs from outside its folder: the dataset and the base model.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Depth, Request};
use crate::core::catalog::dataset::{self, Place, as_in_training};
use crate::core::episodes::{self, Audit, Audits, Dataset, Outlines, Stored};
use crate::core::error::{Cause, Error, Result};
use crate::core::files::Look;
use crate::core::hub;
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::weights::Model;

const FOLDERS_AROUND: usize = 3;
const PICKLED_WEIGHTS: [&str; 2] = ["pytorch_model.bin", "pytorch_model.bin.index.json"];

pub enum DatasetAvailability<T> {
    Found(T),
    /// It was looked for where LeRobot looks.
    Unusable(Error),
    /// It cannot be looked for here, under this name.
    Elsewhere(String),
}

impl<T> DatasetAvailability<T> {
    pub fn found(&self) -> Option<&T> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }
}

impl<T> From<Result<T>> for DatasetAvailability<T> {
    fn from(result: Result<T>) -> Self {
        result.map_or_else(Self::Unusable, Self::Found)
    }
}

pub struct Dependencies<'a> {
    pub request: &'a Request<'a>,
    dataset: OnceCell<Option<DatasetAvailability<Arc<Dataset>>>>,
    lookalike: OnceCell<Option<Arc<Dataset>>>,
    outlines: &'a Outlines,
    audits: &'a Audits,
    job: &'a Job,
    /// By the bits of the tolerance.
    audited: RefCell<HashMap<u64, Option<Arc<Audit>>>>,
    stored: OnceCell<Option<Stored>>,
    statistics: OnceCell<Json>,
    side_file: OnceCell<Option<PathBuf>>,
}

impl<'a> Dependencies<'a> {
    pub fn new(request: &'a Request<'a>, outlines: &'a Outlines, audits: &'a Audits, job: &'a Job) -> Self {
        Self {
            request,
            dataset: OnceCell::new(),
            lookalike: OnceCell::new(),
            outlines,
            audits,
            job,
            audited: RefCell::default(),
            stored: OnceCell::new(),
            statistics: OnceCell::new(),
            side_file: OnceCell::new(),
        }
    }

    pub fn config(&self) -> &'a Json {
        let own = self.request.run.config(self.request.only).filter(|config| config.content.is_ok());
        own.map_or(self.request.run.newest_config(), |config| config.json())
    }

    /// Nothing for a run that names none.
    pub fn dataset(&self) -> Option<&DatasetAvailability<Arc<Dataset>>> {
        let Request { run, dataset: pointed, places, .. } = self.request;
        let config = self.config();
        let find = || {
            if let Some(root) = pointed.and_then(episodes::root_of) {
                return Some(self.outlines.of(&root).into());
            }
            let root = config.at("dataset.root").text();
            let name = config.at("dataset.repo_id").text().or(root)?;
            Some(match dataset::as_lerobot_finds(run, config, places) {
                Place::Here(root) => self.outlines.of(&root).into(),
                Place::Gone(root) if root.is_there() => DatasetAvailability::Unusable(Cause::NotADataset.at(root)),
                Place::Gone(root) => DatasetAvailability::Unusable(Cause::NoDataset.at(root)),
                Place::Elsewhere => DatasetAvailability::Elsewhere(name.to_owned()),
            })
        };
        self.dataset.get_or_init(find).as_ref()
    }

    /// The dataset, or else a copy where LeRobot would not look. Either tells the rate, the robot and the cameras.
    pub fn dataset_to_describe(&self) -> Option<&Dataset> {
        let Request { run, places, .. } = self.request;
        let find = || self.outlines.of(&dataset::locate(run, self.config(), places)?).ok();
        self.dataset()?.found().or_else(|| self.lookalike.get_or_init(find).as_ref()).map(Arc::as_ref)
    }

    /// With the tolerance of a checkpoint's `train_config.json`. Nothing without a dataset, once the job is cancelled,
    /// or if the frames may not be read and have not been before.
    pub fn audit(&self, train: &Json) -> Option<Arc<Audit>> {
        let dataset = self.dataset()?.found()?;
        let tolerance = train["tolerance_s"].real().unwrap_or(episodes::TOLERANCE);
        let mut audited = self.audited.borrow_mut();
        let read = || match self.request.depth {
            Depth::Headers => self.audits.known(dataset, tolerance),
            Depth::Values => self.audits.of(dataset, tolerance, self.job).ok(),
        };
        audited.entry(tolerance.to_bits()).or_insert_with(read).clone()
    }

    /// Whether a rule has asked for an audit that has not been made yet.
    pub fn awaits_audit(&self) -> bool {
        self.audited.borrow().values().any(Option::is_none)
    }

    /// The dataset's statistics as LeRobot loads them.
    pub fn stored(&self) -> Option<&Stored> {
        let dataset = self.dataset()?.found()?;
        self.stored.get_or_init(|| Stored::read(&dataset.root, dataset.is_v2()).ok()).as_ref()
    }

    pub fn side_file(&self) -> Option<&PathBuf> {
        self.side_file.get_or_init(|| episodes::side_file(&self.dataset()?.found()?.root)).as_ref()
    }

    /// The dataset's own statistics, or null.
    pub fn statistics(&self) -> &Json {
        let read = || Json::read(&self.dataset()?.found()?.root.join("meta/stats.json")).ok();
        self.statistics.get_or_init(|| read().unwrap_or_default())
    }

    pub fn base_model(&self, adapter: &Json, adapter_path: &Path, train: &Json) -> DatasetAvailability<Arc<Model>> {
        const KEY: &str = "base_model_name_or_path";
        let Some(name) = adapter[KEY].text().filter(|name| !name.is_empty()) else {
            return DatasetAvailability::Unusable(Cause::MissingKey { key: KEY.into() }.at(adapter_path));
        };
        let train = if train.is_null() { self.config() } else { train };
        let cached = hub::cached(&self.request.places.hub_cache, "models", name);
        if self.request.run.layout.is_transformers() {
            return self.base_for_peft(name, train, cached);
        }
        match (as_in_training(self.request.run, train, name), cached.filter(|folder| Model::file_in(folder).is_some()))
        {
            (Some(folder), _) if folder.is_there() => Model::in_folder(&folder).into(),
            (_, Some(folder)) => Model::in_folder(&folder).into(),
            (Some(folder), None) if !hub::is_repository_name(name) => {
                DatasetAvailability::Unusable(Cause::NotFound.at(folder))
            }
            _ => DatasetAvailability::Elsewhere(name.to_owned()),
        }
    }

    fn base_for_peft(&self, name: &str, train: &Json, cached: Option<PathBuf>) -> DatasetAvailability<Arc<Model>> {
        let run = self.request.run;
        let elsewhere = || DatasetAvailability::Elsewhere(name.to_owned());
        let as_trained = as_in_training(run, train, name);
        // A lone adapter does not tell where its training was started.
        let mut around = run.path.ancestors().skip(1).take(FOLDERS_AROUND).map(|folder| folder.join(name));
        let beside = || around.find(|folder| Model::file_in(folder).is_some());
        if let Some(folder) = as_trained.clone().filter(|folder| folder.is_there()).or_else(beside) {
            let is_pickled = || PICKLED_WEIGHTS.iter().any(|name| folder.join(name).is_there());
            return if Model::file_in(&folder).is_none() && is_pickled() {
                elsewhere()
            } else {
                Model::in_folder(&folder).into()
            };
        }
        match (cached.map(|folder| Model::in_folder(&folder)), as_trained) {
            // What the cache lacks is downloaded.
            (Some(Err(error)), _) if error.cause == Cause::NotFound => elsewhere(),
            (Some(read), _) => read.into(),
            (None, Some(folder)) if !hub::is_repository_name(name) => {
                DatasetAvailability::Unusable(Cause::NotFound.at(folder))
            }
            (None, _) => elsewhere(),
        }
    }
}
