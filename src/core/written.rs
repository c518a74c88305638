//! Paths as a config or a log holds them. The run may have been trained on Windows and be read elsewhere, or the reverse.

use std::path::{Component, Path, PathBuf};

/// The path with this system's separators and without `.`, so that it compares equal however it was typed.
pub fn path(text: &str) -> PathBuf {
    let text = if is_of_windows(text) { text.replace('\\', "/") } else { text.to_owned() };
    Path::new(&text).components().filter(|part| *part != Component::CurDir).collect()
}

/// Whether the text is spelled for another system, so that Python on this one would not take it for the same path.
pub fn is_foreign(text: &str) -> bool {
    if cfg!(windows) { text.starts_with('/') && !text.starts_with("//") } else { is_of_windows(text) }
}

/// Elsewhere a backslash is a letter like any other, so one alone does not tell in a path that has slashes too.
fn is_of_windows(text: &str) -> bool {
    let has_drive = matches!(text.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    has_drive || text.starts_with(".\\") || text.starts_with("..\\") || (text.contains('\\') && !text.contains('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_system_reads_both_spellings() {
        for text in ["outputs/train/a", "./outputs/train/a/", r"outputs\train\a", r".\outputs\train/a"] {
            assert_eq!(path(text), Path::new("outputs").join("train").join("a"), "{text}");
        }
        assert!(path(r"D:\outputs\a").ends_with("outputs/a") && path("/data/outputs/a").ends_with("outputs/a"));
        #[cfg(unix)]
        assert!(path(r"/data/a\b").ends_with(r"a\b"));
    }

    #[test]
    fn only_the_other_systems_paths_are_foreign() {
        for text in [r"C:\data", "c:/data", r"data\cube", r"\\server\share"] {
            assert_eq!(is_foreign(text), !cfg!(windows), "{text}");
        }
        assert_eq!(is_foreign("/data/cube"), cfg!(windows));
        assert!(!is_foreign("data/cube") && !is_foreign("s3://bucket/cube"));
    }
}
