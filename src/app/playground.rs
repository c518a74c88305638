//! The playground's text, and what the vocabularies on show make of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::State;
use super::lookups::Lookups;
use super::tasks::{Derived, Label};
use crate::core::coded::Size;
use crate::core::error::{Cause, Result};
use crate::core::files::{self, MB};
use crate::core::job::Job;
use crate::core::tokenizer::bpe::Merges;
use crate::core::tokenizer::view::{View, mark_differences};
use crate::core::tokenizer::{Options, Tokenizer};
use crate::workspace::vocabularies::{Vocabulary, VocabularyId};

pub const TEXT_LIMIT: u64 = 16 * MB;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Text,
    Chat,
    Decode,
    Browse,
}

pub enum PlaygroundCommand {
    Show(Tab),
    /// Also brings the text on show.
    SetText(String),
    /// From the text field, which shares the text and keeps to the limit.
    EditText(Arc<String>),
    /// Says that a text would be over the limit.
    RefuseText,
    OpenText(PathBuf),
    SetOptions(Options),
    /// With ids as they were pasted.
    Decode(VocabularyId, String),
    /// Looks for tokens by their text or id.
    Search(VocabularyId, String),
    /// Shows the merges at a byte of the text.
    Explain(Option<(Arc<Vocabulary>, usize)>),
}

/// How wide a cluster is as text and as ids. The window supplies it, and it runs in the background.
pub type Measure = fn(&Tokenizer, &str, &[u32]) -> [f32; 2];

pub struct Lane {
    pub vocabulary: Arc<Vocabulary>,
    pub view: Result<View>,
    /// For each cluster: its widths, and whether it ends a line.
    pub extents: Vec<([f32; 2], bool)>,
}

pub struct Analysis {
    /// The text that was analysed, which may be a keystroke behind.
    pub text: Arc<String>,
    pub revision: u64,
    pub characters: usize,
    pub lanes: Vec<Lane>,
}

#[derive(Default)]
pub struct Playground {
    pub tab: Tab,
    pub measure: Option<Measure>,
    pub text: Arc<String>,
    pub options: Options,
    pub analysis: Derived<Analysis>,
    pub explained: Option<(Arc<Vocabulary>, usize)>,
    pub merges: Derived<Option<Merges>>,
    pub lookups: Lookups,
    revision: u64,
}

impl State {
    pub(super) fn apply_to_playground(&mut self, command: PlaygroundCommand) {
        let playground = &mut self.playground;
        match command {
            PlaygroundCommand::Show(tab) => playground.tab = tab,
            PlaygroundCommand::SetText(text) if text.len() as u64 > TEXT_LIMIT => {
                self.apply_to_playground(PlaygroundCommand::RefuseText)
            }
            PlaygroundCommand::RefuseText => {
                self.apply(super::Command::failed(Cause::TextTooLong { limit: Size(TEXT_LIMIT) }.into()))
            }
            PlaygroundCommand::SetText(text) => {
                playground.tab = Tab::Text;
                self.apply_to_playground(PlaygroundCommand::EditText(Arc::new(text)));
            }
            PlaygroundCommand::EditText(text) => {
                playground.text = text;
                playground.explained = None;
                playground.revision += 1;
            }
            PlaygroundCommand::OpenText(path) => {
                let workspace = self.jobs.workspace.clone();
                self.spawn_task(Label("job_reading", files::name(&path)), move |_| {
                    Ok(PlaygroundCommand::SetText(workspace.playground_text(&path, TEXT_LIMIT)?).into())
                });
            }
            PlaygroundCommand::SetOptions(options) => {
                playground.options = options;
                playground.revision += 1;
            }
            PlaygroundCommand::Decode(id, typed) => playground.lookups.to_decode = Some((id, typed)),
            PlaygroundCommand::Search(id, typed) => playground.lookups.to_search = Some((id, typed)),
            PlaygroundCommand::Explain(place) => playground.explained = place,
        }
    }

    pub(super) fn analyse_playground(&mut self) {
        let measure = self.playground.measure.unwrap_or(|_, _, _| [0.0; 2]);
        if self.playground.tab == Tab::Chat {
            return self.analyse_chat(measure);
        }
        let Playground { text, options, analysis, explained, merges, lookups, revision, .. } = &mut self.playground;
        lookups.keep(&self.jobs, &self.vocabularies);
        let (shown, options, revision) = (&self.vocabularies.shown, *options, *revision);
        analysis.keep(&self.jobs, (), (revision, shown), || {
            let (text, revision) = (text.clone(), super::tasks::fingerprint((revision, shown)));
            let vocabularies: Vec<_> =
                self.vocabularies.each().filter(|vocabulary| shown.contains(&vocabulary.id)).cloned().collect();
            (Label("job_tokenizing", String::new()), move |job: &Job| {
                analyse(text, revision, vocabularies, (options, measure), job)
            })
        });
        let subject = explained.as_ref().map(|(vocabulary, at)| (vocabulary.id, *at));
        merges.keep(&self.jobs, (), (subject, subject.map(|_| revision)), || {
            let (text, explained) = (text.clone(), explained.clone());
            let explain = move |_: &Job| match explained {
                Some((vocabulary, at)) => vocabulary.merges_at(&text, at, options),
                None => Ok(None),
            };
            (Label("job_tokenizing", String::new()), explain)
        });
    }
}

pub(super) fn analyse(
    text: Arc<String>,
    revision: u64,
    vocabularies: Vec<Arc<Vocabulary>>,
    (options, measure): (Options, Measure),
    job: &Job,
) -> Result<Analysis> {
    let lane = |vocabulary: Arc<Vocabulary>| {
        job.check_cancelled()?;
        let view = vocabulary.ready().and_then(|()| View::new(&vocabulary, &text, options));
        let parts = view
            .iter()
            .flat_map(|view| view.clusters.iter().map(|cluster| (&text[cluster.bytes()], view.ids_of(cluster))));
        let extents = parts.map(|(text, ids)| (measure(&vocabulary, text, ids), text.contains('\n'))).collect();
        Ok(Lane { view, extents, vocabulary })
    };
    let mut lanes = vocabularies.into_iter().map(lane).collect::<Result<Vec<_>>>()?;
    mark_differences(&text, &mut lanes.iter_mut().filter_map(|lane| lane.view.as_mut().ok()).collect::<Vec<_>>());
    Ok(Analysis { characters: text.chars().count(), text, revision, lanes })
}
