//! All that a view, or finished work, can ask of the state.

use std::path::PathBuf;

use super::alerts::AlertsCommand;
use super::chats::ChatsCommand;
use super::comparison::ComparisonCommand;
use super::datasets::DatasetsCommand;
use super::determinism::DeterminismCommand;
use super::episodes::EpisodesCommand;
use super::hosts::HostsCommand;
use super::log::LogCommand;
use super::player::PlayerCommand;
use super::playground::PlaygroundCommand;
use super::prompts::PromptsCommand;
use super::replay::ReplayCommand;
use super::runs::RunsCommand;
use super::vocabularies::VocabulariesCommand;
use super::weights::WeightsCommand;
use super::{Content, Notice, Page, Question, Settings, Theme, Wanted};
use crate::core::error::Error;
use crate::core::job::Job;
use crate::core::open::Opened;
use crate::words::Lang;
use crate::workspace::RunId;
use crate::workspace::dossier::Dossier;
use crate::workspace::notes::EditNotes;

/// What a view does with the facts for a report, once they are there.
pub type WithDossiers = Box<dyn FnOnce(&[Dossier]) -> Command + Send>;

pub enum Command {
    Open(PathBuf),
    OpenDemo,
    /// Without a log, detaches all.
    AttachLog {
        run: PathBuf,
        log: Option<PathBuf>,
    },
    /// Takes a path as data, whatever else it could be, and stays on the page.
    OpenDataset(PathBuf),
    /// Without a dataset, forgets the one that was pointed to.
    PointToDataset {
        run: PathBuf,
        dataset: Option<PathBuf>,
    },
    /// Reads the weights of all checkpoints of a run.
    CheckAll(PathBuf),
    /// Gathers what a report says of these runs, and goes on with the command that is made of it.
    Report(Vec<RunId>, WithDossiers),
    /// Another checkpoint of the selected run to compare its config with.
    CompareConfigWith(Option<PathBuf>),
    /// Follows `AttachLog` and `PointToDataset` once the path is known in full.
    ChangeSettings(Box<dyn FnOnce(&mut Settings) + Send>),
    EditNotes(EditNotes),
    Comparison(ComparisonCommand),
    /// Follows `Open` once the path has been looked at.
    Present(PathBuf, Opened),
    /// Follows `OpenDemo` once its samples are on disk.
    PresentDemo(PathBuf),
    /// Watches a folder that does not exist yet.
    Await(PathBuf),
    Show(Page),
    SetLanguage(Lang),
    SetTheme(Theme),
    SetZoom(f32),
    Ask(Question),
    AskTyped(Question),
    Browse(Question, Wanted),
    CloseQuestion,
    Save {
        path: PathBuf,
        content: Content,
        replace: bool,
    },
    /// Follows `Save` once the file is written.
    Saved(PathBuf, Content),
    Notify(Option<Notice>),
    Cancel(Job),
    Retry,
    Several(Vec<Command>),
    Alerts(AlertsCommand),
    Hosts(HostsCommand),
    Runs(RunsCommand),
    Log(LogCommand),
    Vocabularies(VocabulariesCommand),
    Player(PlayerCommand),
    Playground(PlaygroundCommand),
    Chats(ChatsCommand),
    Datasets(DatasetsCommand),
    Episodes(EpisodesCommand),
    Weights(WeightsCommand),
    Prompts(PromptsCommand),
    Replay(ReplayCommand),
    Determinism(DeterminismCommand),
}

impl Command {
    pub(super) fn failed(error: Error) -> Self {
        Self::Notify(Some(Notice::Failed(error)))
    }
}

macro_rules! part_of_command {
    ($($variant:ident($part:ty)),*) => {
        $(impl From<$part> for Command {
            fn from(command: $part) -> Self {
                Self::$variant(command)
            }
        })*
    };
}
part_of_command!(
    Hosts(HostsCommand),
    Player(PlayerCommand),
    Comparison(ComparisonCommand),
    Log(LogCommand),
    Alerts(AlertsCommand),
    Runs(RunsCommand),
    Vocabularies(VocabulariesCommand),
    Playground(PlaygroundCommand),
    Chats(ChatsCommand),
    Datasets(DatasetsCommand),
    Weights(WeightsCommand),
    Replay(ReplayCommand),
    Prompts(PromptsCommand),
    Determinism(DeterminismCommand)
);
