//! Downloads, from servers of the tests' own.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use crate::support::{Ran, binary, demo};

const COMMIT: &str = "0123456789012345678901234567890123456789";

struct Server {
    address: String,
    /// The head of each request, in lower case.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// As a proxy, it answers the tunnelled request itself.
    fn start(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let mut next_request = || {
                    let head: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
                    head.join("\n").to_lowercase()
                };
                let mut request = next_request();
                if request.starts_with("connect") {
                    (&stream).write_all(b"HTTP/1.1 200 OK\r\n\r\n").ok();
                    request = next_request();
                }
                requests.lock().unwrap().push(request.clone());
                (&stream).write_all(&answer(&request)).ok();
            }
        });
        server
    }

    fn count(&self, words: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|request| request.contains(words)).count()
    }
}

fn reply(request: &str, status: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status}\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    [head.as_bytes(), if request.starts_with("head") { &[] } else { body }].concat()
}

fn vocabulary() -> Vec<u8> {
    fs::read(demo("text/notes-bpe.json")).unwrap()
}

/// Answers like a Hub whose every repository holds a `tokenizer.json` and nothing else.
fn hub_reply(request: &str, etag: &str) -> Vec<u8> {
    if !request.contains("/tokenizer.json") {
        return reply(request, "404 Not Found", "X-Error-Code: EntryNotFound\r\n", b"");
    }
    reply(request, "200 OK", &format!("ETag: W/\"{etag}\"\r\nX-Repo-Commit: {COMMIT}\r\n"), &vocabulary())
}

fn download(home: &Path, endpoint: &str) -> Command {
    let mut command = binary();
    for name in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN"]
    {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    command.env("HF_HOME", home).env("HF_ENDPOINT", endpoint).args(["vocab", "download", "demo/words"]);
    command
}

#[test]
fn a_download_is_laid_out_as_the_hub_cache_and_fetched_once() {
    let (home, hub) = (tempfile::tempdir().unwrap(), Server::start(|request| hub_reply(request, "b1")));
    for _ in 0..2 {
        assert_eq!(Ran::of(&mut download(home.path(), &format!("{}/", hub.address))).status, 0);
    }
    assert_eq!(hub.count("get /demo/words/resolve/main/tokenizer.json"), 1);
    let folder = home.path().join("hub/models--demo--words");
    assert_eq!(fs::read_to_string(folder.join("refs/main")).unwrap(), COMMIT);
    assert_eq!(fs::read(folder.join("blobs/b1")).unwrap(), vocabulary());
    if cfg!(unix) {
        let link = folder.join("snapshots").join(COMMIT).join("tokenizer.json");
        assert_eq!(fs::read_link(link).unwrap(), Path::new("../../blobs/b1"));
    }
    let silent = Server::start(|_| Vec::new());
    assert_eq!(Ran::of(&mut download(home.path(), &silent.address)).status, 0, "the cached copy will do");
}

#[test]
fn the_token_follows_a_redirect_within_the_hub_and_no_further() {
    let store = Server::start(|request| reply(request, "200 OK", "", &vocabulary()));
    let moved = format!("Location: {}/blob\r\nX-Linked-Etag: \"large\"\r\nX-Repo-Commit: {COMMIT}\r\n", store.address);
    let hub = Server::start(move |request| {
        if !request.contains("authorization: bearer saved-token") {
            reply(request, "401 Unauthorized", "", b"")
        } else if request.contains("/demo/words/resolve/main/tokenizer.json") {
            reply(request, "307 Temporary Redirect", "Location: /demo/renamed/resolve/main/tokenizer.json\r\n", b"")
        } else if request.contains("/tokenizer.json") {
            reply(request, "302 Found", &moved, b"")
        } else {
            hub_reply(request, "")
        }
    });
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("token"), "saved-token\r\n").unwrap();
    Ran::of(download(home.path(), &hub.address).env("HF_TOKEN", "other")).assert_refused(&["gated"]);
    assert_eq!(Ran::of(&mut download(home.path(), &hub.address)).status, 0);
    assert!(home.path().join("hub/models--demo--words/blobs/large").is_file());
    assert_eq!((store.count("get /blob"), store.count("authorization")), (1, 0));
}

#[test]
fn a_proxy_is_used_unless_the_host_is_exempt_and_offline_asks_nobody() {
    let proxy = Server::start(|request| hub_reply(request, "b1"));
    let hub = Server::start(|request| hub_reply(request, "b1"));
    let home = tempfile::tempdir().unwrap();
    Ran::of(download(home.path(), &hub.address).env("HF_HUB_OFFLINE", "1")).assert_refused(&["HF_HUB_OFFLINE"]);
    let mut command = download(home.path(), &hub.address);
    assert_eq!(Ran::of(command.env("http_proxy", &proxy.address)).status, 0);
    assert_eq!((proxy.count("get "), hub.count("resolve")), (1, 0));
    assert_eq!(Ran::of(command.env("no_proxy", "127.0.0.1")).status, 0);
    assert!(hub.count("resolve") > 0);
}

#[test]
fn a_faulty_answer_is_named_and_leaves_nothing_in_the_cache() {
    let refused = |answer: fn(&str) -> Vec<u8>, words: &str| {
        let (home, hub) = (tempfile::tempdir().unwrap(), Server::start(answer));
        Ran::of(&mut download(home.path(), &hub.address)).assert_refused(&["demo/words", words]);
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0, "{words}");
    };
    refused(|request| hub_reply(request, "b1").into_iter().take(1000).collect(), "broke off");
    refused(|request| hub_reply(request, "../outside"), "does not answer as the Hub");
    refused(|request| reply(request, "200 OK", "", b"<html>Sign in</html>"), "does not answer as the Hub");
    refused(|request| reply(request, "302 Found", "Location: /again\r\n", b""), "does not answer as the Hub");
    refused(|request| reply(request, "503 Service Unavailable", "", b""), "503");
    refused(
        |request| {
            let headers = format!("ETag: \"b1\"\r\nX-Repo-Commit: {COMMIT}\r\nX-Linked-Size: 9000000000\r\n");
            reply(request, "200 OK", &headers, b"")
        },
        "limit",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_log_holds_no_token_no_address_and_nothing_from_the_http_client() {
    let (home, hub) = (tempfile::tempdir().unwrap(), Server::start(|request| hub_reply(request, "b1")));
    let mut command = download(home.path(), &format!("{}/secret-path", hub.address));
    command.env("XDG_STATE_HOME", home.path()).env("HF_TOKEN", "secret-token").env("RUST_LOG", "trace");
    let ran = Ran::of(command.arg("--verbose"));
    assert!(hub.count("secret-token") > 0 && ran.err.contains("downloaded tokenizer.json"), "{}", ran.err);
    let is_ours = |line: &str| ["Trainscope", " to 127.0.0.1: ", "downloaded"].iter().any(|ours| line.contains(ours));
    assert!(ran.err.lines().all(is_ours) && !ran.err.contains("secret"), "{}", ran.err);

    // Pasted where a name or a path belongs, they come back in the error.
    for pasted in ["secret-token", "https://hooks.example/secret-hook"] {
        let mut command = binary();
        command.env("XDG_STATE_HOME", home.path()).env("HF_TOKEN", "secret-token");
        assert_eq!(Ran::of(command.args(["inspect", pasted])).status, 2);
    }
    let logged = fs::read_to_string(home.path().join("trainscope/trainscope.log")).unwrap();
    assert!(logged.matches("[hidden]").count() == 2 && !logged.contains("secret"), "{logged}");
}
