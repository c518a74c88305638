//! Paths on other machines. They are written as for `scp`, `HOST:PATH`, and travel through the program as any path does.

use std::path::{Path, PathBuf};

/// The host that `path` names, as it is given to ssh. It asks no disk.
///
/// A colon counts only before the first slash, so `./a:b` is a file of this machine. So are a web address and, on
/// Windows, a drive.
pub fn host_of(path: &Path) -> Option<&str> {
    split(path.to_str()?).map(|(host, _)| host)
}

/// The path as its own machine knows it.
pub fn on_its_host(path: &Path) -> &Path {
    match path.to_str().and_then(split) {
        Some((_, rest)) => Path::new(rest),
        None => path,
    }
}

/// How this machine names `path` of `host`.
pub fn at_host(host: &str, path: &str) -> PathBuf {
    PathBuf::from(format!("{host}:{path}"))
}

/// `path` as typed where it can only mean the machine that `neighbour` is on, such as the Python that replays a run.
pub fn beside(neighbour: &Path, path: &Path) -> PathBuf {
    match host_of(neighbour) {
        Some(host) if host_of(path).is_none() => at_host(host, &path.to_string_lossy()),
        _ => path.to_owned(),
    }
}

fn split(text: &str) -> Option<(&str, &str)> {
    // An IPv6 address has colons of its own, and so stands in brackets.
    let end = match (text.find('['), text.find(':')?) {
        (Some(bracket), colon) if bracket < colon && (bracket == 0 || text[..bracket].ends_with('@')) => {
            text.find("]:")? + 1
        }
        (_, colon) => colon,
    };
    let host = &text[..end];
    let rest = &text[end + 1..];
    let is_drive = cfg!(windows) && host.len() == 1;
    if host.is_empty() || is_drive || host.contains(['/', '\\']) || rest.starts_with("//") {
        return None;
    }
    Some((host, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colon_before_the_first_slash_ends_a_host() {
        let remote = [
            ("box:outputs/a:b", "box", "outputs/a:b"),
            ("me@gpu.example:/data", "me@gpu.example", "/data"),
            ("me@[::1]:~/runs", "me@[::1]", "~/runs"),
            ("训练机:", "训练机", ""),
            ("-oProxyCommand=x:runs", "-oProxyCommand=x", "runs"),
        ];
        for (path, host, rest) in remote {
            assert_eq!((host_of(Path::new(path)), on_its_host(Path::new(path))), (Some(host), Path::new(rest)));
        }
        for path in ["outputs", "./a:b", "/data/12:30", "runs/12:30", ":a", "https://example.com/a", "[a:b"] {
            assert_eq!((host_of(Path::new(path)), on_its_host(Path::new(path))), (None, Path::new(path)));
        }
    }
}
