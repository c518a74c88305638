//! Receiving files from another machine: into a hidden folder that outlasts a break, and gets its name when it is whole.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use ring::digest;

use super::error::{At, Cause, Result};
use super::files;
use super::job::Job;

/// `name` has `/` between its folders. It comes from the other machine, and so must not lead out of `folder`.
pub fn inside(folder: &Path, name: &str) -> Result<PathBuf> {
    let mut path = folder.to_owned();
    for part in name.split('/') {
        let is_plain = Path::new(part).components().eq([Component::Normal(part.as_ref())]);
        // On Windows a colon would name a hidden stream of another file.
        if !is_plain || (cfg!(windows) && part.contains(':')) {
            return Err(Cause::UnsafeName { name: name.to_owned() }.into());
        }
        path.push(part);
    }
    Ok(path)
}

/// The reverse of [`inside`]. Nothing for a path that is not below `folder`.
pub fn name_within(folder: &Path, path: &Path) -> Option<String> {
    let parts: Vec<_> = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    Some(parts.join("/"))
}

pub fn sha256(path: &Path, job: &Job) -> Result<Vec<u8>> {
    let (mut file, _) = files::open(path)?;
    let mut sum = digest::Context::new(&digest::SHA256);
    let mut block = vec![0; 1 << 20];
    loop {
        job.check_cancelled()?;
        match file.read(&mut block).at(path)? {
            0 => return Ok(sum.finish().as_ref().to_vec()),
            count => sum.update(&block[..count]),
        }
    }
}

/// A folder that is being received.
pub struct Partial {
    folder: PathBuf,
    target: PathBuf,
}

impl Partial {
    /// Takes up what an earlier attempt left.
    pub fn begin(target: &Path) -> Result<Self> {
        if fs::symlink_metadata(target).is_ok() {
            return Err(Cause::CopyExists.at(target));
        }
        let folder = target.with_file_name(format!(".{}.partial", files::name(target)));
        fs::create_dir_all(&folder).at(target)?;
        Ok(Self { folder, target: target.to_owned() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Opens a file for appending, and gives its path and how much of it is there.
    pub fn resume(&self, name: &str) -> Result<(File, PathBuf, u64)> {
        let path = inside(&self.folder, name)?;
        fs::create_dir_all(path.parent().unwrap_or(&self.folder)).at(&path)?;
        let file = File::options().create(true).append(true).open(&path).at(&path)?;
        let length = file.metadata().at(&path)?.len();
        Ok((file, path, length))
    }

    pub fn discard(&self, name: &str) -> Result<()> {
        let path = inside(&self.folder, name)?;
        fs::remove_file(&path).at(&path)
    }

    /// Removes whatever an earlier attempt left besides the files that are `named`.
    pub fn keep_only<'a>(&self, named: impl Iterator<Item = &'a str>) -> Result<()> {
        let wanted = named.map(|name| inside(&self.folder, name)).collect::<Result<Vec<_>>>()?;
        for entry in walkdir::WalkDir::new(&self.folder).into_iter().flatten() {
            if !entry.file_type().is_dir() && !wanted.iter().any(|path| path == entry.path()) {
                fs::remove_file(entry.path()).at(entry.path())?;
            }
        }
        Ok(())
    }

    /// Gives the folder its name.
    pub fn finish(self) -> Result<()> {
        fs::rename(&self.folder, &self.target).at(&self.target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_could_leave_its_folder_is_refused() {
        let folder = Path::new("models");
        assert_eq!(inside(folder, "tokenizer/词 表..json"), Ok(folder.join("tokenizer").join("词 表..json")));
        for name in ["", "..", "../x", "a/../../x", "/etc/passwd", "a//b", "./a", "a/"] {
            assert_eq!(inside(folder, name), Err(Cause::UnsafeName { name: name.into() }.into()));
        }
    }
}
