//! Reading users' files within limits, and the few questions that everything asks about paths.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::coded::Size;
use super::error::{At, Cause, Result};
pub use super::reads::Stamp;
use super::reads::{self, Aspect};

pub const MB: u64 = 1 << 20;
/// The largest document, log line or record.
pub const RECORD_LIMIT: u64 = 256 * MB;
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// Opens a regular file and gives its size. A named pipe would block, so it is refused first.
pub fn open(path: &Path) -> Result<(File, u64)> {
    let metadata = reads::look(path, Aspect::Content).at(path)?;
    if !metadata.is_file() {
        return Err(Cause::NotAFile.at(path));
    }
    Ok((File::open(path).at(path)?, metadata.len()))
}

pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let (file, size) = open(path)?;
    if size > limit {
        return Err(Cause::TooLarge { limit: Size(limit) }.at(path));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(std::io::Error::from).at(path)?;
    file.take(size).read_to_end(&mut bytes).at(path)?;
    if is_lfs_pointer(&bytes) { Err(Cause::LfsPointer.at(path)) } else { Ok(bytes) }
}

/// Up to `length` bytes from the start, for telling what a file is.
pub fn head(path: &Path, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.0.take(length).read_to_end(&mut bytes).at(path)?;
    Ok(bytes)
}

pub fn is_lfs_pointer(start: &[u8]) -> bool {
    start.starts_with(LFS_POINTER)
}

/// Refuses what is known by its first bytes to be an archive or a table, where text is expected.
pub fn refuse_packed(start: &[u8]) -> Result<(), Cause> {
    const MAGIC: [(&[u8], &str); 7] = [
        (b"\x1f\x8b\x08", "gzip"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"\xfd7zXZ\0", "xz"),
        (b"PK\x03\x04", "zip"),
        (b"7z\xbc\xaf", "7z"),
        (b"PAR1\x15", "Parquet"),
        (b"ARROW1\0", "Arrow"),
    ];
    let is_bzip2 = start.starts_with(b"BZh") && start.get(4..10) == Some(b"1AY&SY");
    let known = MAGIC.iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, format)| *format);
    known.or(is_bzip2.then_some("bzip2")).map_or(Ok(()), |format| Err(Cause::Packed { format: format.into() }))
}

/// UTF-8, unless a byte order mark says otherwise.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The same, refusing what does not decode.
pub fn strict_text(bytes: &[u8]) -> Result<String, Cause> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            Err(Cause::NotUtf8 { line: text.split('\u{fffd}').next().unwrap_or_default().split('\n').count() })
        }
    }
}

/// The same for a stream. Without a mark, bytes pass through unchanged.
pub fn decoded<R: Read>(reader: R) -> impl Read + use<R> {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Questions about a path, with links followed. Unlike `Path`'s own, they are noted as something that was read.
pub trait Look {
    fn is_there(&self) -> bool;
    fn is_a_file(&self) -> bool;
    fn is_a_folder(&self) -> bool;
    fn is_a_link(&self) -> bool;
}

impl Look for Path {
    fn is_there(&self) -> bool {
        reads::look(self, Aspect::Kind).is_ok()
    }

    fn is_a_file(&self) -> bool {
        reads::look(self, Aspect::Kind).is_ok_and(|metadata| metadata.is_file())
    }

    fn is_a_folder(&self) -> bool {
        is_folder(self).unwrap_or(false)
    }

    fn is_a_link(&self) -> bool {
        self.is_symlink()
    }
}

/// Fails with the cause for a path that cannot be reached.
pub fn is_folder(path: &Path) -> std::io::Result<bool> {
    Ok(reads::look(path, Aspect::Kind)?.is_dir())
}

/// `root` and what can be read below it, by name and with links followed. The folders that it passes count as listed.
pub fn walk(root: &Path, depth: usize) -> impl Iterator<Item = walkdir::DirEntry> + use<> {
    reads::depend_on_content(root);
    let walk = WalkDir::new(root).max_depth(depth).follow_links(true).sort_by_file_name();
    walk.into_iter().flatten().inspect(|entry| {
        if entry.file_type().is_dir() {
            reads::depend_on_content(entry.path());
        }
    })
}

/// One name in a folder's listing.
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    /// Also true for a link to a folder.
    pub is_folder: bool,
    pub is_link: bool,
}

/// A folder's entries, sorted by name.
pub fn list(folder: &Path) -> Result<Vec<Entry>> {
    let entry_of = |entry: fs::DirEntry| {
        let kind = entry.file_type().ok()?;
        let path = entry.path();
        let is_folder = kind.is_dir() || (kind.is_symlink() && path.is_dir());
        Some(Entry { name: name(&path), path, is_folder, is_link: kind.is_symlink() })
    };
    reads::depend_on_content(folder);
    let mut entries: Vec<_> = fs::read_dir(folder).at(folder)?.flatten().filter_map(entry_of).collect();
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// An absolute path without `..`. Links stay, because a Hub cache has its names only on them.
pub fn absolute(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if part == Component::ParentDir {
            if resolved.is_symlink() {
                resolved = real(&resolved);
            }
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    resolved
}

/// The path with its links followed, or unchanged if it leads nowhere. On Windows it starts with its drive, as
/// people write it, and not with `\\?\`.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The path that a person means by what they typed or pasted: in quotes, with `~`, or with a shell's backslashes.
pub fn typed_path(typed: &str) -> PathBuf {
    let typed = typed.trim();
    let unquoted = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')]
        .iter()
        .find_map(|&(open, close)| typed.strip_prefix(open)?.strip_suffix(close));
    let text = match unquoted {
        Some(inner) => inner.to_owned(),
        None if cfg!(windows) => typed.to_owned(),
        None => typed.replace("\\ ", " "),
    };
    let scheme = if cfg!(windows) { "file:///" } else { "file://" };
    with_home(Path::new(text.strip_prefix(scheme).unwrap_or(&text)))
}

/// The path with the home folder in place of a leading `~`.
pub fn with_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_paths_lose_their_quotes_and_gain_the_home_folder() {
        assert_eq!(typed_path("  \"/data/my run\"\n"), Path::new("/data/my run"));
        assert_eq!(typed_path("“/数据/run”"), Path::new("/数据/run"));
        assert_eq!(typed_path("'~/runs'"), dirs::home_dir().unwrap().join("runs"));
        assert_eq!(typed_path("~other"), Path::new("~other"));
    }

    #[test]
    fn a_limit_admits_its_own_size_and_no_more() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, b"12345").unwrap();
        assert_eq!(read(file.path(), 5).unwrap(), b"12345");
        assert_eq!(read(file.path(), 4).unwrap_err().cause, Cause::TooLarge { limit: Size(4) });
    }
}
