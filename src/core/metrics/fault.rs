//! The common causes of a crash, told by the words of its exception.

use super::printed::Pattern;

/// A cause for which we know a cure. Of several in one traceback, the first here is the deepest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    GpuMemory,
    SharedMemory,
    HostMemory,
    DiskFull,
    Video,
    LoaderWorker,
}

static SIGNS: [(Fault, Pattern); 6] = [
    (
        Fault::GpuMemory,
        Pattern::new(r"(CUDA|HIP|XPU|MPS backend)( error:)? out of memory|OutOfMemoryError|_STATUS_ALLOC_FAILED"),
    ),
    (Fault::SharedMemory, Pattern::new(r"(insufficient|out of|allocate) shared memory|</torch_|/dev/shm")),
    (
        Fault::HostMemory,
        Pattern::new(r"(^|\.|Array)MemoryError|(Cannot|can't) allocate memory|not enough memory|bad_alloc|oom[-_]kill"),
    ),
    (
        Fault::DiskFull,
        Pattern::new(r"No space left on device|Disk quota exceeded|not enough space on the disk|StorageFull"),
    ),
    (
        Fault::Video,
        Pattern::new(
            r"^av\.(error|codec)\.|libtorchcodec|FrameTimestampError|Invalid data found when processing input|(packet to|frame from) decoder|No valid stream found|no more frames left to decode|Could not open input file|query timestamps unexpectedly violate",
        ),
    ),
    (Fault::LoaderWorker, Pattern::new(r"DataLoader worker \(pid.*(is killed|exited unexpectedly)")),
];

impl Fault {
    pub(super) fn named_in(line: &str) -> Option<Self> {
        SIGNS.iter().find(|(_, sign)| sign.is_match(line)).map(|(fault, _)| *fault)
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::GpuMemory => "gpu_memory",
            Self::SharedMemory => "shared_memory",
            Self::HostMemory => "host_memory",
            Self::DiskFull => "disk_full",
            Self::Video => "video",
            Self::LoaderWorker => "loader_worker",
        }
    }
}
