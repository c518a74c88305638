//! The command that frees disk space, for the user to run.

use std::path::Path;

use super::shell::{CommandLine, Shell};
use crate::core::disk::Offer;

/// It removes nothing where the run's folder is not.
pub fn removal(run: &Path, offer: &Offer) -> CommandLine {
    let mut line = CommandLine::at(run);
    line.enter(run);
    line.push(match line.shell {
        Shell::Posix => "rm -r --",
        Shell::PowerShell => "Remove-Item -Recurse -LiteralPath",
    });
    for (place, path) in offer.paths.iter().enumerate() {
        let mut word = match path.strip_prefix(run) {
            Ok(inner) => line.shell.word(&inner.to_string_lossy()),
            Err(_) => line.shell.path(path),
        };
        if line.shell == Shell::PowerShell && place + 1 < offer.paths.len() {
            word.push(',');
        }
        line.push(word);
    }
    line
}
