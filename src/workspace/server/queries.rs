//! Every query by its name, so that the server can answer one that arrives as bytes.

use super::{Served, serve_query};
use crate::core::error::Cause;
use crate::core::job::Job;
use crate::workspace::{Named, Wake, Workspace};

macro_rules! queries {
    ($($module:ident: $($query:ident),+;)*) => {
        $($(impl Named for crate::workspace::$module::$query {
            const NAME: &'static str = stringify!($query);
        })+)*

        pub(super) fn serve_by_name(
            name: &str,
            workspace: &Workspace,
            query: &[u8],
            job: &Job,
            wake: Option<Wake>,
        ) -> Result<Served, Cause> {
            match name {
                $($(stringify!($query) => serve_query::<crate::workspace::$module::$query>(workspace, query, job, wake),)+)*
                _ => Err(Cause::HostGarbled),
            }
        }
    };
}

queries! {
    browse: Listing, SshHosts;
    candidates: Candidates;
    changed: AgainstDefaults;
    copying: Checksum, ModelFiles;
    corpora: Build, CorpusPreview, Count;
    curves: Curves;
    datasets: DataAt, DatasetFigures, DatasetOfRun, DatasetProblems;
    differences: Configs, Differences;
    disk: Disk;
    dossier: DossierOf;
    dumps: CompareDumps;
    episodes: EpisodeFlags;
    frames: ChooseFfmpeg, FramePng;
    lending: IsLent, Lend;
    log: LogFiles, LogRows, LogSearch;
    notes: EditNotes, Notes;
    pictures: Jpegs;
    prompts: Prompts;
    recordings: EvaluationVideos, Playable;
    replay: InterpretersFor, Replay, Replayed;
    resolve: Absolute, FolderToFollow, Identify, Resolve;
    texts: FileBytes, FilePart, IsThere, Save;
    usage: Measure;
    verdicts: Verdicts;
    vocabularies: CachedVocabularies, Download, DownloadForRun, FetchVocabulary, ReadTemplate, VocabularyFile;
    weights: HistogramOf, HistoryOf, ModelAt, Weigh;
}
