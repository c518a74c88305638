//! Starting the system's ssh, finding Trainscope at its other end, and telling why that failed.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use super::Access;
use super::login::Askpass;
use crate::core::error::Cause;
use crate::core::files::MB;
use crate::core::process;
use crate::workspace::wire::{GREETING, PROTOCOL};

const MISSING: &str = "trainscope-is-missing";
/// The program's path follows it on the line.
const OTHER_VERSION: &str = "trainscope-is-another ";
/// Of what a shell profile prints before the greeting.
const LONGEST_NOISE: u64 = MB;
const LONGEST_COMPLAINT: u64 = 64 << 10;
/// ssh's own failures end with this status. Any other is the command's.
const SSH_FAILED: i32 = 255;

/// Where installers put it. A login without a terminal has few of these on its path.
const USUAL_FOLDERS: [&str; 17] = [
    r#""$HOME"/.local/bin"#,
    r#""$HOME"/.cargo/bin"#,
    r#""$HOME"/.pixi/bin"#,
    r#""$HOME"/bin"#,
    r#""$HOME"/*conda*/bin"#,
    r#""$HOME"/*conda*/envs/*/bin"#,
    r#""$HOME"/*forge*/bin"#,
    r#""$HOME"/*forge*/envs/*/bin"#,
    r#""$HOME"/*mamba*/envs/*/bin"#,
    r#""$HOME"/.conda/envs/*/bin"#,
    r#""$HOME"/.pyenv/versions/*/bin"#,
    r#""$HOME"/.venv/bin"#,
    r#""$HOME"/*env/bin"#,
    r#""$HOME"/*/.venv/bin"#,
    "/opt/*/bin",
    "/opt/*/envs/*/bin",
    "/usr/local/bin",
];

/// What makes a wheel on a server and installs it, in a folder with the source of this build.
pub fn install_line() -> String {
    format!(
        "pip wheel . --wheel-dir dist && pip install --force-reinstall dist/trainscope-{}-*linux*.whl",
        env!("CARGO_PKG_VERSION")
    )
}

/// The command for the server. The login shell may be fish or csh, so it is one line for `sh`, and no more.
fn remote_command(program: Option<&str>) -> String {
    let candidates = match program {
        Some(named) => match named.strip_prefix("~/") {
            Some(inner) => format!(r#""$HOME"/{}"#, quoted(inner)),
            None => format!(r#""$(command -v -- {})""#, quoted(named)),
        },
        None => {
            let usual = USUAL_FOLDERS.map(|folder| format!("{folder}/trainscope"));
            format!(r#""$(command -v trainscope)" {}"#, usual.join(" "))
        }
    };
    // Its folder joins the path, because the ffmpeg and the Python that belong to it lie there too.
    let script = format!(
        "other=; for p in {candidates}; do if [ -f \"$p\" ]; then \
         if \"$p\" serve --speaks {PROTOCOL} </dev/null >/dev/null 2>&1; then \
         PATH=\"$PATH:${{p%/*}}\"; export PATH; exec \"$p\" serve; fi; other=$p; fi; done; echo; \
         if [ -n \"$other\" ]; then echo \"{OTHER_VERSION}$other\"; else echo {MISSING}; fi"
    );
    format!("sh -c {}", quoted(&script))
}

/// Always in single quotes, which is the one form that every login shell reads alike.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A running ssh. Dropping it ends it.
pub(super) struct Ssh {
    child: Child,
    complaints: Receiver<String>,
}

impl Ssh {
    pub fn start(
        access: &Access,
        host: &str,
        askpass: Option<&Askpass>,
    ) -> Result<(Self, ChildStdin, ChildStdout), Cause> {
        let mut command = process::command(&access.ssh);
        command.args(["-T", "-x", "-o", "ConnectTimeout=20"]);
        // A host's entry may start tmux or forward TensorBoard's port, for the user's own sessions.
        command.args(["-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes"]);
        command.arg("--").arg(host.replace(['[', ']'], "")).arg(remote_command(access.program_on(host)));
        if let Some(askpass) = askpass {
            askpass.offer_to(&mut command);
        }
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|_| Cause::NoSsh { program: access.ssh.clone() })?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Cause::NoSsh { program: access.ssh.clone() });
        };
        let (sender, complaints) = sync_channel(256);
        std::thread::spawn(move || {
            let mut errors = BufReader::new(errors);
            let mut line = Vec::new();
            while errors.by_ref().take(LONGEST_COMPLAINT).read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
                sender.try_send(String::from_utf8_lossy(&line).trim().to_owned()).ok();
                line.clear();
            }
        });
        Ok((Self { child, complaints }, input, output))
    }

    /// Why its output ended before the greeting.
    pub fn explain_end(&mut self) -> Cause {
        let deadline = Instant::now() + Duration::from_secs(2);
        let mut lines = Vec::new();
        // Not to the end: a shared connection's master keeps the pipe open.
        while let Ok(line) = self.complaints.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            lines.push(line);
            if Instant::now() > deadline {
                break;
            }
        }
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        let status = self.child.try_wait().ok().flatten().and_then(|status| status.code());
        explain(&lines, status)
    }
}

fn explain(complaints: &[String], status: Option<i32>) -> Cause {
    let saying = |words: &str| complaints.iter().rfind(|line| line.contains(words));
    let detail = |line: &String| line.trim_end_matches('.').chars().take(200).collect::<String>();
    let last = complaints.iter().rfind(|line| !line.is_empty()).map(detail);
    if status.is_some_and(|status| status != SSH_FAILED) {
        return last.map_or(Cause::HostGarbled, |detail| Cause::HostCannotStart { detail });
    }
    if saying("IDENTIFICATION HAS CHANGED").is_some() {
        Cause::HostKeyChanged
    } else if saying("Host key verification failed").is_some() {
        Cause::HostKeyUnknown
    } else if let Some(line) = saying("Permission denied").or(saying("Too many authentication failures")) {
        Cause::LoginRefused { detail: detail(line) }
    } else {
        last.map_or(Cause::HostOffline, |detail| Cause::HostUnreachable { detail })
    }
}

impl Drop for Ssh {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Passes over whatever a shell profile prints. The end of the output is [`Cause::HostOffline`].
pub(super) fn read_greeting(output: &mut impl BufRead) -> Result<(), Cause> {
    let mut output = output.take(LONGEST_NOISE);
    let mut bytes = Vec::new();
    while output.read_until(b'\n', &mut bytes).is_ok_and(|count| count > 0) {
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim();
        let another = |program: &str| Cause::OtherVersion { program: program.to_owned(), install: install_line() };
        if let Some(protocol) = line.strip_prefix(GREETING) {
            return if protocol == PROTOCOL { Ok(()) } else { Err(another(protocol)) };
        } else if let Some(program) = line.strip_prefix(OTHER_VERSION) {
            return Err(another(program));
        } else if line == MISSING {
            return Err(Cause::NotInstalled { install: install_line() });
        }
        bytes.clear();
    }
    Err(if output.limit() == 0 { Cause::HostGarbled } else { Cause::HostOffline })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ssh_is_understood_by_its_last_words() {
        let of =
            |lines: &[&str], status| explain(&lines.iter().map(|line| (*line).to_owned()).collect::<Vec<_>>(), status);
        let changed = ["@ WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! @", "Host key verification failed."];
        assert_eq!(of(&changed, Some(255)), Cause::HostKeyChanged);
        assert_eq!(of(&changed[1..], Some(255)), Cause::HostKeyUnknown);
        let refused = "me@box: Permission denied (publickey)";
        assert_eq!(of(&[refused, ""], Some(255)), Cause::LoginRefused { detail: refused.into() });
        assert_eq!(of(&["No route to host"], Some(255)), Cause::HostUnreachable { detail: "No route to host".into() });
        let denied = "sh: exec: Permission denied";
        assert_eq!(of(&[denied], Some(126)), Cause::HostCannotStart { detail: denied.into() });
    }

    #[test]
    fn the_greeting_is_found_after_noise_and_nothing_past_it_is_taken() {
        let output = [b"Welcome\r\n\xff\xfe no line end", format!("\n{GREETING}{PROTOCOL}\nrest").as_bytes()].concat();
        let mut rest = output.as_slice();
        assert_eq!((read_greeting(&mut rest), rest), (Ok(()), &b"rest"[..]));
        assert_eq!(read_greeting(&mut BufReader::new(std::io::repeat(b'y'))), Err(Cause::HostGarbled));
    }
}
