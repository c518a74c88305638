//! The names of the hosts in the user's ssh config. All else in it is left to ssh.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::{self, MB};

/// `folder` is `~/.ssh`. Patterns such as `*.cluster` name no host, and are left out.
pub fn hosts(folder: &Path) -> Vec<String> {
    let mut hosts = Vec::new();
    let mut unread = vec![folder.join("config")];
    let mut seen = BTreeSet::new();
    while let Some(file) = unread.pop() {
        if !seen.insert(files::real(&file)) {
            continue;
        }
        for line in files::text(&files::read(&file, MB).unwrap_or_default()).split(['\n', '\r']) {
            let Some((keyword, rest)) = line.trim().split_once([' ', '\t', '=']) else { continue };
            let words = words(rest.trim_start_matches([' ', '\t', '=']));
            if keyword.eq_ignore_ascii_case("host") {
                hosts.extend(words.into_iter().filter(|name| !name.contains(['*', '?', '!'])));
            } else if keyword.eq_ignore_ascii_case("include") {
                unread.extend(words.iter().flat_map(|pattern| included(folder, pattern)));
            }
        }
    }
    let mut named = BTreeSet::new();
    hosts.retain(|host| !host.is_empty() && named.insert(host.clone()));
    hosts
}

fn words(text: &str) -> Vec<String> {
    // To ssh, the backslashes of a Windows path are no escapes.
    shlex::split(&text.replace('\\', "/")).unwrap_or_default()
}

fn included(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let folder = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
    let pattern = folder.join(files::with_home(Path::new(pattern)));
    glob::glob(&pattern.to_string_lossy()).map(|paths| paths.flatten().collect()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn hosts_are_found_however_they_are_written_and_in_included_files() {
        let folder = tempfile::tempdir().unwrap();
        let config = "\u{feff}Host gpu-box 训练机 # the big one\r\n  HostName 10.0.0.7\r\n\r\n#Host old\r\n\
                      host=*.lab !bad \"two words\"\r\n\tHOST = gpu-box\tspare\r\nInclude config.d/* config\r\n";
        fs::write(folder.path().join("config"), config).unwrap();
        fs::create_dir(folder.path().join("config.d")).unwrap();
        fs::write(folder.path().join("config.d/rented"), "Host rented\rInclude config").unwrap();
        assert_eq!(hosts(folder.path()), ["gpu-box", "训练机", "two words", "spare", "rented"]);
    }
}
