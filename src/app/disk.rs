//! What the open runs hold on the disk. It is counted only while its tab is on show.

use super::State;
use super::tasks::Label;
use crate::workspace::RunId;
use crate::workspace::disk::Disk;

impl State {
    pub(super) fn count_disk(&mut self) {
        let runs = self.runs.all.iter().map(|(path, entry)| (RunId::of(&entry.run), self.settings.pointers(path)));
        self.disk.keep(&self.jobs, Disk { runs: runs.collect() }, || Label("job_disk", String::new()));
    }
}
