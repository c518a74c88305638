//! What can go wrong with a file, as data.

use std::cell::Cell;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use super::coded::{Arg, Coded, Size, coded};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause, with the file that it is about where there is one.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Error {
    pub path: Option<PathBuf>,
    pub cause: Cause,
}

coded! {
    Cause, "error_" {
        Cancelled = "cancelled",
        Internal { detail: String } = "internal",
        NoDisplay { detail: String } = "no_display",
        NoWindow = "no_window",
        NotFound = "not_found",
        Denied = "denied",
        DiskFull = "disk_full",
        Exists = "exists",
        NotAFile = "not_a_file",
        Io { detail: String } = "io",
        Empty = "empty",
        TooLarge { limit: Size } = "too_large",
        Cut { size: u64, expected: u64 } = "cut",
        Overlong { size: u64, expected: u64 } = "overlong",
        EndsInZeros = "ends_in_zeros",
        Shrank = "shrank",
        LfsPointer = "lfs_pointer",
        Damaged { format: String, detail: String } = "damaged",
        JsonCut { line: usize } = "json_cut",
        JsonSyntax { line: usize, column: usize } = "json_syntax",
        JsonTrailingComma { line: usize } = "json_trailing_comma",
        JsonTooDeep { limit: usize } = "json_too_deep",
        NotAnObject = "not_an_object",
        MissingKey { key: String } = "missing_key",
        ArchiveCut = "archive_cut",
        NotOfTorch = "not_of_torch",
        BadArguments = "bad_arguments",
        BadHeader = "bad_header",
        BadTensor { name: String } = "bad_tensor",
        UnknownFile = "unknown_file",
        NoRuns { depth: usize } = "no_runs",
        SeveralRuns { count: usize } = "several_runs",
        RecordTooLong { line: u64, limit: Size } = "record_too_long",
        RowWithoutText { line: u64 } = "row_without_text",
        NotUtf8 { line: usize } = "not_utf8",
        NoVocabulary = "no_vocabulary",
        BadTokenizer { detail: String } = "bad_tokenizer",
        BadId { token: String } = "bad_id",
        BadMerge { merge: String } = "bad_merge",
        BadMergeLine { line: usize } = "bad_merge_line",
        BadRankLine { line: usize } = "bad_rank_line",
        BadPattern { detail: String } = "bad_pattern",
        NotGguf = "not_gguf",
        GgufCut = "gguf_cut",
        GgufVersion { version: String } = "gguf_version",
        GgufNoVocabulary = "gguf_no_vocabulary",
        GgufModel { name: String } = "gguf_model",
        UnknownSplit { name: String } = "unknown_split",
        NotByteLevel = "not_byte_level",
        NotOneToken { line: usize } = "not_one_token",
        UnsupportedSentencePiece = "unsupported_sentencepiece",
        NeedsPattern = "needs_pattern",
        NeedsUtf8 { offset: usize } = "needs_utf8",
        UnknownId { id: String } = "unknown_id",
        HubOffline = "hub_offline",
        HubGated = "hub_gated",
        HubUnknown = "hub_unknown",
        HubNoVocabulary = "hub_no_vocabulary",
        HubFailed { detail: String } = "hub_failed",
        HubBadEndpoint = "hub_bad_endpoint",
        HubBadToken = "hub_bad_token",
        HubCertificate { detail: String } = "hub_certificate",
        HubInterrupted = "hub_interrupted",
        HubStrangeAnswer = "hub_strange_answer",
        WebhookAddress = "webhook_address",
        WebhookUnset = "webhook_unset",
        WebhookUnreachable = "webhook_unreachable",
        WebhookCertificate = "webhook_certificate",
        WebhookRefused { status: u64 } = "webhook_refused",
        WebhookFeishu { code: String } = "webhook_feishu",
        WebhookNotFeishu = "webhook_not_feishu",
        WebhookUnreadable = "webhook_unreadable",
        NoSsh { program: PathBuf } = "no_ssh",
        HostUnreachable { detail: String } = "host_unreachable",
        HostOffline = "host_offline",
        HostSilent = "host_silent",
        HostKeyUnknown = "host_key_unknown",
        HostKeyChanged = "host_key_changed",
        LoginRefused { detail: String } = "login_refused",
        LoginCancelled = "login_cancelled",
        NotInstalled { install: String } = "not_installed",
        ProgramNotThere { program: String } = "program_not_there",
        OtherVersion { program: String, install: String } = "other_version",
        HostCannotStart { detail: String } = "host_cannot_start",
        HostGarbled = "host_garbled",
        FrameTooLarge { limit: Size } = "frame_too_large",
        PathNotText = "path_not_text",
        OtherMachine { host: String } = "other_machine",
        UnsafeName { name: String } = "unsafe_name",
        CopyExists = "copy_exists",
        CopyUnfinished = "copy_unfinished",
        CopyDiffers = "copy_differs",
        NotHere = "not_here",
        NoNotifications = "no_notifications",
        NoDocuments = "no_documents",
        PickField { fields: String } = "pick_field",
        NoTextField = "no_text_field",
        UnknownEncoding { name: String } = "unknown_encoding",
        NotText = "not_text",
        Packed { format: String } = "packed",
        NestedText { field: String } = "nested_text",
        ArrowBatchTooLarge { limit: Size } = "arrow_batch_too_large",
        NotAChat = "not_a_chat",
        NotAMessage { number: usize } = "not_a_message",
        NoChatTemplate = "no_chat_template",
        TemplateSyntax { line: usize, detail: String } = "template_syntax",
        TemplateFailed { line: usize, detail: String } = "template_failed",
        TemplateRefused { reason: String } = "template_refused",
        TemplateRunaway { steps: u64, seconds: u64, limit: Size, levels: usize } = "template_runaway",
        TemplateChain { line: usize, limit: usize } = "template_chain",
        TemplateRecursion { line: usize, levels: usize } = "template_recursion",
        ChatTooLarge { limit: Size } = "chat_too_large",
        ChatsRefused { count: u64, line: u64, reason: Box<Cause> } = "chats_refused",
        ChatsLoseMessages { count: u64, line: u64, role: String } = "chats_lose_messages",
        ChatsWithoutTemplate = "chats_without_template",
        FilesPassedOver { count: usize } = "files_passed_over",
        SeveralRunsInLog { first: String, second: String } = "several_runs_in_log",
        BadBytes { count: u64, line: u64 } = "bad_bytes",
        BadRows { count: u64, line: u64 } = "bad_rows",
        NotADataset = "not_a_dataset",
        EpisodesElsewhere = "episodes_elsewhere",
        AbortedRecording = "aborted_recording",
        NoFfmpeg = "no_ffmpeg",
        NoDecoder = "no_decoder",
        FfmpegBroken { detail: String } = "ffmpeg_broken",
        FfmpegFailed { detail: String } = "ffmpeg_failed",
        TooManyFrames { limit: u64 } = "too_many_frames",
        FrameNotInVideo = "frame_not_in_video",
        NoSuchEpisode { episode: u64 } = "no_such_episode",
        NoSuchFrame { frame: usize, length: usize } = "no_such_frame",
        NoSuchCamera { camera: String, cameras: String } = "no_such_camera",
        SizeTooSmall { least: usize } = "size_too_small",
        BpeNeedsJson = "bpe_needs_json",
        TextTooLong { limit: Size } = "text_too_long",
        NotAnId { word: String } = "not_an_id",
        BadRecord { line: u64 } = "bad_record",
        RowCut { line: u64 } = "row_cut",
        UnclosedQuote { line: u64 } = "unclosed_quote",
        DamagedRecords { count: u64, place: u64 } = "damaged_records",
        NoMetrics = "no_metrics",
        NoMetricLinesYet { every: u64 } = "no_metric_lines_yet",
        NoMetricSource = "no_metric_source",
        NoHistoryYet = "no_history_yet",
        NotInTrackio = "not_in_trackio",
        EvaluationLog = "evaluation_log",
        UnreadLines { count: u64, line: u64 } = "unread_lines",
        RowsWithoutSteps = "rows_without_steps",
        StrayPoints { count: u64 } = "stray_points",
        NoSuccessRate = "no_success_rate",
        NotesDamaged { backup: PathBuf } = "notes_damaged",
        NotesNewer { backup: PathBuf } = "notes_newer",
        NotesNotSaved { reason: String } = "notes_not_saved",
        NoConfig = "no_config",
        Changed = "changed",
        NoWeights = "no_weights",
        NoSharedTensors = "no_shared_tensors",
        NoCheckpoints = "no_checkpoints",
        NoDataset = "no_dataset",
        NoPolicyConfig = "no_policy_config",
        NoTokenizer { name: String } = "no_tokenizer",
        NoPython = "no_python",
        NoLerobot { detail: String } = "no_lerobot",
        ReplayDataset { detail: String } = "replay_dataset",
        ReplayEpisodes { typed: String, episodes: String } = "replay_episodes",
        NotADump = "not_a_dump",
        NeedsGolden = "needs_golden",
        VisDatabase = "vis_database",
        NotAComparison = "not_a_comparison",
        NoCalls = "no_calls",
        DumpLacks { part: String } = "dump_lacks",
        LevelsDiffer { level: String, golden: String, other: PathBuf } = "levels_differ",
        SettingsDamaged { backup: PathBuf } = "settings_damaged",
    }
}

impl Cause {
    pub fn at(self, path: impl Into<PathBuf>) -> Error {
        Error { path: Some(path.into()), cause: self }
    }

    /// Whether a host could not be asked, so that nothing was learnt about its files.
    pub fn is_of_the_connection(&self) -> bool {
        let is_of_the_login = matches!(
            self,
            Self::HostKeyUnknown | Self::HostKeyChanged | Self::LoginRefused { .. } | Self::LoginCancelled
        );
        let is_of_the_line = matches!(
            self,
            Self::NoSsh { .. }
                | Self::HostUnreachable { .. }
                | Self::HostOffline
                | Self::HostSilent
                | Self::HostGarbled
        );
        is_of_the_login || is_of_the_line || self.is_of_the_hosts_program()
    }

    /// Whether the connection may come back without the user's doing.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::HostOffline | Self::HostUnreachable { .. })
    }

    /// Whether installing Trainscope on a host, or saying where it is, would help.
    pub fn is_of_the_hosts_program(&self) -> bool {
        matches!(
            self,
            Self::NotInstalled { .. }
                | Self::ProgramNotThere { .. }
                | Self::OtherVersion { .. }
                | Self::HostCannotStart { .. }
        )
    }

    pub fn damaged(format: &str, detail: impl ToString) -> Self {
        Self::Damaged { format: format.into(), detail: detail.to_string() }
    }
}

impl From<Cause> for Arg {
    fn from(cause: Cause) -> Self {
        Self::Told(cause.key(), cause.args())
    }
}

impl From<Box<Cause>> for Arg {
    fn from(cause: Box<Cause>) -> Self {
        Self::from(*cause)
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { path: None, cause }
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::NotFound,
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => Self::Denied,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            io::ErrorKind::AlreadyExists => Self::Exists,
            io::ErrorKind::IsADirectory => Self::NotAFile,
            io::ErrorKind::UnexpectedEof => Self::Shrank,
            _ => Self::Io { detail: error.to_string() },
        }
    }
}

/// Names the file that a failure is about.
pub trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Cause>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().at(path))
    }
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Turns a panic in `work` into its message. Some libraries panic on damaged files.
pub fn guard<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let outer = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(outer);
    outcome.map_err(|payload| {
        let literal = payload.downcast_ref::<&str>().map(|text| (*text).to_owned());
        literal.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default()
    })
}

/// Keeps the panics that [`guard`] reports from being printed as well.
pub fn silence_guarded_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !GUARDED.get() {
            print(info);
        }
    }));
}
