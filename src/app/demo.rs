//! Samples built into the binary. They are written out and then opened like any user's files.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use include_dir::{Dir, include_dir};

use crate::core::error::{At, Result};
use crate::core::save::{self, Existing};

static SAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/demo");
/// Fresh files would make an unfinished save look as if it were still going on.
const AGE: Duration = Duration::from_secs(3600);

pub const RUNS: &str = "outputs/train";
pub const FIRST_RUN: &str = "outputs/train/v071_base";
pub const EPISODES: &str = "data/so101_cams";
pub const CORPUS: &str = "text/notes.txt";
pub const DUMPS: [&str; 2] = ["dumps/target", "dumps/golden"];
pub const VOCABULARIES: [&str; 3] = ["text/notes-bpe.json", "text/notes-characters.txt", "text/notes-chat"];

pub fn folder(home: &Path) -> PathBuf {
    home.join("demo")
}

pub fn unpack(home: &Path) -> Result<PathBuf> {
    write(&SAMPLES, &folder(home), SystemTime::now() - AGE)?;
    Ok(folder(home))
}

fn write(samples: &Dir<'_>, root: &Path, modified: SystemTime) -> Result<()> {
    for file in samples.files() {
        let path = root.join(file.path());
        if !std::fs::read(&path).is_ok_and(|present| present == file.contents()) {
            save::write(&path, file.contents(), Existing::Replace)?;
            std::fs::File::options().write(true).open(&path).and_then(|file| file.set_modified(modified)).at(&path)?;
        }
    }
    samples.dirs().try_for_each(|inner| write(inner, root, modified))
}
