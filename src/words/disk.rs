//! The command that frees disk space, for the user to run.

use std::path::Path;

use super::text::shell_word;
use crate::core::disk::Offer;

/// `&&` keeps it from removing anything where the run's folder is not.
pub fn removal(run: &Path, offer: &Offer) -> String {
    let mut command = format!("cd {} && rm -r --", shell_word(&run.to_string_lossy()));
    for path in &offer.paths {
        command.push(' ');
        command.push_str(&shell_word(&path.strip_prefix(run).unwrap_or(path).to_string_lossy()));
    }
    command
}
