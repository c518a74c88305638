//! ssh's questions, put to the user in the window: a password, a passphrase, a new host key.
//!
//! ssh starts a second Trainscope as its `SSH_ASKPASS`. That one passes the question to the first through a socket in a
//! folder that only the user can enter, and prints the answer. No answer is kept anywhere.

use std::io::{self, BufRead, BufReader, Read, Write};
#[cfg(unix)]
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
#[cfg(windows)]
use uds_windows::{UnixListener, UnixStream};

use crate::workspace::locked;

const SOCKET_VARIABLE: &str = "TRAINSCOPE_ASKPASS_SOCKET";
const LONGEST_QUESTION: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PromptKind {
    Secret,
    /// To be answered with `yes`, or declined.
    Consent,
    /// It wants no answer, as when a key is to be touched.
    Notice,
}

/// A question of ssh's that waits for the user.
pub struct Prompt {
    pub host: String,
    pub kind: PromptKind,
    /// In ssh's own words, which hold the fingerprint or name the key.
    pub text: String,
    /// ssh has just asked for this very secret, which is its only way to say that the answer was wrong.
    pub is_repeated: bool,
    asker: Mutex<Option<UnixStream>>,
    is_declined: AtomicBool,
}

impl Prompt {
    pub fn answer(&self, answer: &str) {
        if let Some(mut asker) = locked(&self.asker).take() {
            writeln!(asker, "{answer}").ok();
        }
    }

    /// Ends the login. ssh would only ask again.
    pub fn decline(&self) {
        self.is_declined.store(true, Ordering::Relaxed);
    }

    pub fn is_open(&self) -> bool {
        locked(&self.asker).is_some() && !self.is_declined.load(Ordering::Relaxed)
    }
}

/// The window's end, for one login.
pub(super) struct Askpass {
    program: PathBuf,
    listener: UnixListener,
    folder: TempDir,
    latest: Option<Arc<Prompt>>,
}

impl Askpass {
    pub fn listen(program: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("trainscope");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.tempdir()?;
        let listener = UnixListener::bind(folder.path().join("socket"))?;
        listener.set_nonblocking(true)?;
        Ok(Self { program: program.to_owned(), listener, folder, latest: None })
    }

    pub fn offer_to(&self, ssh: &mut Command) {
        ssh.env("SSH_ASKPASS", &self.program).env("SSH_ASKPASS_REQUIRE", "force");
        ssh.env(SOCKET_VARIABLE, self.folder.path().join("socket"));
        // Before version 8.4, ssh asks a program only if there seems to be a display.
        if std::env::var_os("DISPLAY").is_none() {
            ssh.env("DISPLAY", ":0");
        }
    }

    pub fn new_prompt(&mut self, host: &str) -> Option<Arc<Prompt>> {
        let (asker, _) = self.listener.accept().ok()?;
        asker.set_nonblocking(false).ok()?;
        asker.set_read_timeout(Some(Duration::from_secs(5))).ok()?;
        let mut line = String::new();
        BufReader::new((&asker).take(LONGEST_QUESTION)).read_line(&mut line).ok()?;
        let (kind, text): (PromptKind, String) = serde_json::from_str(&line).ok()?;
        let is_repeated = kind == PromptKind::Secret && self.latest.as_ref().is_some_and(|latest| latest.text == text);
        let asker = Mutex::new(Some(asker));
        self.latest =
            Some(Arc::new(Prompt { host: host.to_owned(), kind, text, is_repeated, asker, is_declined: false.into() }));
        self.latest.clone()
    }

    pub fn has_asked(&self) -> bool {
        self.latest.is_some()
    }

    pub fn is_declined(&self) -> bool {
        self.latest.as_ref().is_some_and(|prompt| prompt.is_declined.load(Ordering::Relaxed))
    }
}

/// The other end. Nothing unless ssh started this process to ask a question.
pub fn answer_for_ssh() -> Option<ExitCode> {
    let socket = std::env::var_os(SOCKET_VARIABLE)?;
    let text = std::env::args_os().nth(1)?.to_string_lossy().into_owned();
    // A stand-in for ssh, such as one that enters a container, hands its environment on to the server.
    if text == "serve" {
        return None;
    }
    let kind = match std::env::var("SSH_ASKPASS_PROMPT").as_deref() {
        Ok("none") => PromptKind::Notice,
        Ok("confirm") => PromptKind::Consent,
        _ if text.contains("(yes/no") => PromptKind::Consent,
        _ => PromptKind::Secret,
    };
    let relay = || -> io::Result<u64> {
        let mut window = UnixStream::connect(&socket)?;
        writeln!(window, "{}", serde_json::to_string(&(kind, text))?)?;
        io::copy(&mut window, &mut io::stdout())
    };
    Some(if relay().is_ok_and(|length| length > 0) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
