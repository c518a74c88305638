//! Taking a query to the machine that has its files.

use std::path::{Component, Path, PathBuf};

use serde_bytes::ByteBuf;

use super::remote::{self, Call};
use super::wire::{self, Reply, WHOLE, Work};
use super::{Query, Wake, Workspace};
use crate::core::error::{Cause, Error, Result};
use crate::core::files::Look;
use crate::core::job::Job;
use crate::core::{location, priority};

/// Asks for one answer, which may take several calls to several hosts.
pub struct Asker<'a> {
    pub(super) workspace: &'a Workspace,
    job: &'a Job,
    /// Set if the answer is to be watched.
    wake: Option<Wake>,
    /// The answer is stale when one of these is.
    pub(super) calls: Vec<Call>,
}

/// Where the files of a query are.
enum Machines {
    Here,
    Host(String),
    /// On several machines. The error names a path that is apart from the first host.
    Spread(Error),
}

impl<'a> Asker<'a> {
    pub(super) fn new(workspace: &'a Workspace, job: &'a Job, wake: Option<Wake>) -> Self {
        Self { workspace, job, wake, calls: Vec::new() }
    }

    pub(super) fn ask<Q: Query>(&mut self, query: &Q) -> Result<Q::Answer> {
        match machines_of(&paths_in(query)) {
            Machines::Here => query.answer(self.workspace, self.job),
            Machines::Host(host) => {
                query.prepare_host(self, &host)?;
                self.ask_at(&host, query)
            }
            Machines::Spread(error) => query.answer_from_parts(self).unwrap_or(Err(error)),
        }
    }

    pub(super) fn ask_at<Q: Query>(&mut self, host: &str, query: &Q) -> Result<Q::Answer> {
        let outcome = self.exchange(host, Q::NAME, wire::encode(query)?)?;
        remote::decode_from::<Result<Q::Answer>>(host, &outcome)?.map_err(|error| with_host(error, host))
    }

    fn exchange(&mut self, host: &str, name: &str, query: ByteBuf) -> Result<ByteBuf> {
        let is_watched = self.wake.is_some();
        let work = Work::Ask { name: name.to_owned(), query, is_watched, gives_way: priority::gives_way() };
        let call = self.workspace.0.hosts.call(host, work, self.wake.clone(), self.job);
        let outcome = wait_for_outcome(&call, self.job);
        if is_watched && !self.job.is_cancelled() {
            self.calls.push(call);
        }
        outcome
    }
}

fn wait_for_outcome(call: &Call, job: &Job) -> Result<ByteBuf> {
    let mut done = None;
    loop {
        match call.next_reply(job)? {
            Reply::Outcome(_, outcome) => return Ok(outcome),
            Reply::Progress(_, share) => {
                if done.is_none() {
                    job.add_to_total(WHOLE.into());
                }
                let before = done.unwrap_or(0);
                let now = share.clamp(before, WHOLE);
                job.advance((now - before).into());
                done = Some(now);
            }
            _ => {}
        }
    }
}

/// A path that was typed without a host was looked for on the host, and its error has to say so.
fn with_host(error: Error, host: &str) -> Error {
    match &error.path {
        Some(path) if location::host_of(path).is_none() => {
            error.cause.at(location::at_host(host, &path.to_string_lossy()))
        }
        Some(_) => error,
        None if error.cause == Cause::Cancelled => error,
        None => error.cause.at(host),
    }
}

/// Nothing for a query with a path that is not text, which can only be of this machine.
fn paths_in<Q: Query>(query: &Q) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    if let Ok(bytes) = wire::encode(query) {
        let mut note = |path: &str| {
            paths.push(PathBuf::from(path));
            String::new()
        };
        wire::decode::<Q>(&bytes, &mut note).ok();
    }
    paths
}

/// A bare name that is no file here goes along with the others: it may be that of a repository, or of a Python.
fn machines_of(paths: &[PathBuf]) -> Machines {
    let Some(host) = paths.iter().find_map(|path| remote::host_to_ask(path)) else { return Machines::Here };
    let is_apart = |path: &Path| match remote::host_to_ask(path) {
        Some(other) => other != host,
        None if path.as_os_str().is_empty() => false,
        None => {
            !matches!(path.components().next(), Some(Component::Normal(_)))
                || path.is_there()
                || location::host_of(path).is_some()
        }
    };
    match paths.iter().find(|path| is_apart(path)) {
        Some(path) => Machines::Spread(Cause::OtherMachine { host: host.to_owned() }.at(path)),
        None => Machines::Host(host.to_owned()),
    }
}
