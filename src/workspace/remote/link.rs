//! The thread that keeps a host connected: it logs in, carries the frames, notices a dead line, and tries again.

use std::io::{self, BufReader, Read, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use super::Outage;
use super::host::Host;
use super::login::Askpass;
use super::ssh::{self, Ssh};
use crate::core::error::Cause;
use crate::workspace::locked;
use crate::workspace::wire::{BEAT, FrameReader, FrameWriter, Request, Topic};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
/// Four missed beats.
const DEAD_AFTER: Duration = Duration::from_secs(20);
/// A little longer than sshd itself waits for a password.
const LOGIN_PATIENCE: Duration = Duration::from_secs(150);
/// From the last word of a shell profile to our greeting.
const PROFILE_PATIENCE: Duration = Duration::from_secs(45);

/// When a byte last came. It is the wall's clock, because the other stands still while a laptop sleeps.
#[derive(Clone, Default)]
struct LastHeard(Arc<Mutex<Option<SystemTime>>>);

impl LastHeard {
    fn time(&self) -> Option<SystemTime> {
        *locked(&self.0)
    }

    fn is_longer_ago_than(&self, patience: Duration) -> bool {
        self.time().and_then(|time| time.elapsed().ok()).is_some_and(|silence| silence > patience)
    }
}

/// Bytes count as a sign of life, not frames: a large one can take minutes on a slow line.
struct Listening<R>(R, LastHeard);

impl<R: Read> Read for Listening<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count > 0 {
            *locked(&self.1.0) = Some(SystemTime::now());
        }
        Ok(count)
    }
}

/// What the reading thread has to say.
enum Event {
    Greeted,
    Ended(Cause),
}

/// How one connection, or one attempt at it, ended.
struct Ending {
    cause: Cause,
    /// Set if it had been online.
    last_heard: Option<SystemTime>,
    /// The login failed after a question to the user.
    has_asked: bool,
}

pub(super) fn keep_connected(host: &Arc<Host>) {
    let mut pause = FIRST_PAUSE;
    let mut since = None;
    loop {
        let began = Instant::now();
        let ending = connect(host);
        log::info!("no connection to {}: {:?}", host.name, ending.cause);
        since = ending.last_heard.or(since);
        // A server that dies at once each time is not tried every second.
        if ending.last_heard.is_some() && began.elapsed() > LONGEST_PAUSE {
            pause = FIRST_PAUSE;
        }
        // A login that hung while the network came back is no reason to give up on a host that was there.
        let may_pass = ending.cause.may_pass() || (ending.cause == Cause::HostSilent && since.is_some());
        let retries = may_pass && !ending.has_asked;
        host.go_offline(Outage { host: host.name.clone(), since, cause: ending.cause, retries });
        if !host.wait_for_next_attempt(retries.then_some(pause)) {
            return;
        }
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

fn connect(host: &Arc<Host>) -> Ending {
    let failed = |cause, has_asked| Ending { cause, last_heard: None, has_asked };
    let access = locked(&host.setup.access).clone();
    let mut askpass = match access.askpass.as_deref().map(Askpass::listen).transpose() {
        Ok(askpass) => askpass,
        // An older Windows has no such sockets, and a temporary folder's path can be too long for one. Keys still work.
        Err(error) => {
            log::warn!("ssh's questions cannot be shown in the window: {error}");
            None
        }
    };
    let (mut ssh, input, output) = match Ssh::start(&access, &host.name, askpass.as_ref()) {
        Ok(started) => started,
        Err(cause) => return failed(cause, false),
    };
    let heard = LastHeard::default();
    let events = start_reading(host.clone(), Listening(output, heard.clone()));

    let logged_in = log_in(host, &events, &heard, askpass.as_mut());
    host.set_prompt(None);
    let has_asked = askpass.is_some_and(|askpass| askpass.has_asked());
    match logged_in {
        Ok(()) => {}
        Err(Cause::HostOffline) => return failed(ssh.explain_end(), has_asked),
        Err(Cause::NotInstalled { .. }) if let Some(program) = access.program_on(&host.name) => {
            return failed(Cause::ProgramNotThere { program: program.to_owned() }, has_asked);
        }
        Err(cause) => return failed(cause, has_asked),
    }
    log::info!("connected to {}", host.name);
    host.go_online(start_writing(input));
    let cause = stay_online(host, &events, &heard);
    Ending { cause, last_heard: heard.time(), has_asked: false }
}

fn start_reading(host: Arc<Host>, output: impl Read + Send + 'static) -> Receiver<Event> {
    let (sender, events) = channel();
    std::thread::spawn(move || {
        let mut output = BufReader::new(output);
        if let Err(cause) = ssh::read_greeting(&mut output) {
            sender.send(Event::Ended(cause)).ok();
            return;
        }
        sender.send(Event::Greeted).ok();
        let mut frames = FrameReader::new(output);
        let cause = loop {
            match frames.receive() {
                Ok(reply) => host.deliver(reply),
                Err(cause) => break cause,
            }
        };
        sender.send(Event::Ended(cause)).ok();
    });
    events
}

/// On a thread of its own, so that a line that takes nothing blocks no caller.
fn start_writing(input: impl Write + Send + 'static) -> Sender<Request> {
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        let mut frames = FrameWriter::new(input);
        for request in requests {
            if frames.send(&request, Topic::NONE).is_err() {
                return;
            }
        }
    });
    sender
}

fn log_in(
    host: &Host,
    events: &Receiver<Event>,
    heard: &LastHeard,
    mut askpass: Option<&mut Askpass>,
) -> Result<(), Cause> {
    let mut began = Instant::now();
    loop {
        match events.recv_timeout(Duration::from_millis(50)) {
            Ok(Event::Greeted) => return Ok(()),
            Ok(Event::Ended(cause)) => return Err(cause),
            Err(RecvTimeoutError::Disconnected) => return Err(Cause::HostOffline),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Some(askpass) = &mut askpass {
            if askpass.is_declined() {
                return Err(Cause::LoginCancelled);
            }
            if let Some(prompt) = askpass.new_prompt(&host.name) {
                host.set_prompt(Some(prompt));
                began = Instant::now();
            }
        }
        if host.is_closed() || began.elapsed() > LOGIN_PATIENCE || heard.is_longer_ago_than(PROFILE_PATIENCE) {
            return Err(Cause::HostSilent);
        }
    }
}

fn stay_online(host: &Host, events: &Receiver<Event>, heard: &LastHeard) -> Cause {
    let mut last_beat = Instant::now();
    let mut was_silent = false;
    loop {
        match events.recv_timeout(Duration::from_secs(1)) {
            Ok(Event::Ended(cause)) => return cause,
            Err(RecvTimeoutError::Disconnected) => return Cause::HostOffline,
            Ok(Event::Greeted) | Err(RecvTimeoutError::Timeout) => {}
        }
        // Twice in a row: after this program was paused, the reading thread needs a moment to catch up.
        let is_silent = heard.is_longer_ago_than(DEAD_AFTER);
        if (is_silent && was_silent) || host.is_closed() {
            return Cause::HostOffline;
        }
        was_silent = is_silent;
        if last_beat.elapsed() >= BEAT {
            host.send(Request::Beat);
            last_beat = Instant::now();
        }
    }
}
