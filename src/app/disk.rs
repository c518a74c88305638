//! What the open runs hold on the disk of the selected run's machine. It is counted only while its tab is on show.

use super::State;
use super::tasks::Label;
use crate::core::location;
use crate::workspace::RunId;
use crate::workspace::disk::Disk;

impl State {
    pub(super) fn count_disk(&mut self) {
        let host = self.runs.selected_path().and_then(location::host_of);
        let on_this_disk = self.runs.all.iter().filter(|(path, _)| location::host_of(path) == host);
        let runs = on_this_disk.map(|(path, entry)| (RunId::of(&entry.run), self.settings.pointers(path)));
        self.disk.keep(&self.jobs, Disk { runs: runs.collect() }, || Label("job_disk", String::new()));
    }
}
