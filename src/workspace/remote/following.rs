//! Following a folder on a host, across any number of dropped lines.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::host::{Call, CatchingUp};
use super::{Hosts, decode_from};
use crate::core::catalog::Change;
use crate::core::error::{Cause, Error, Result};
use crate::core::job::Job;
use crate::core::run::SearchRoot;
use crate::workspace::wire::{self, Reply, Work};

/// What the listener has been told so far.
struct Follower<'a> {
    host: &'a str,
    search: &'a Job,
    lifetime: &'a Job,
    report: &'a dyn Fn(Change),
    held: BTreeSet<PathBuf>,
    has_searched: bool,
    catching_up: Option<CatchingUp>,
}

impl Hosts {
    /// While the host is offline, its runs stay as they were. Afterwards the listener is told what is different.
    pub fn follow(
        &self,
        host: &str,
        root: &SearchRoot,
        polls: bool,
        search: &Job,
        lifetime: &Job,
        report: &dyn Fn(Change),
    ) -> Result<()> {
        let mut follower =
            Follower { host, search, lifetime, report, held: BTreeSet::new(), has_searched: false, catching_up: None };
        loop {
            let work = Work::Follow { root: wire::encode(root)?, polls };
            // As a watched call, it keeps the attempts to connect going even if it fails at once.
            let call = self.call(host, work, Some(Arc::new(|| {})), follower.job());
            let error = match follower.listen(&call) {
                Ok(outcome) => return outcome,
                Err(error) => error,
            };
            if error.cause == Cause::Cancelled {
                return if lifetime.is_cancelled() { Ok(()) } else { Err(error) };
            }
            follower.catching_up = Some(CatchingUp::begin(&self.get(host)));
            follower.end_first_search();
            if self.get(host).wait_until_online(lifetime).is_err() {
                return Ok(());
            }
        }
    }

    /// Blocks until `host` is back.
    pub fn wait_for(&self, host: &str, job: &Job) -> Result<(), Cause> {
        let host = self.get(host);
        let _keeps_trying = CatchingUp::begin(&host);
        host.wait_until_online(job)
    }
}

impl Follower<'_> {
    fn job(&self) -> &Job {
        if self.has_searched { self.lifetime } else { self.search }
    }

    /// Gives how following ended on the host. Its own failure is a cancelled job or a dropped line.
    fn listen(&mut self, call: &Call) -> Result<Result<()>, Error> {
        let mut found = BTreeSet::new();
        loop {
            let change = match call.next_reply(self.job())? {
                Reply::Change(_, change) => decode_from(self.host, &change),
                Reply::Outcome(_, outcome) => return Ok(decode_from::<Result<()>>(self.host, &outcome).flatten()),
                _ => continue,
            };
            match change {
                Ok(Change::Found(run)) => {
                    found.insert(run.path.clone());
                    self.held.insert(run.path.clone());
                    (self.report)(Change::Found(run));
                }
                Ok(Change::Removed(path)) => {
                    self.held.remove(&path);
                    (self.report)(Change::Removed(path));
                }
                Ok(Change::Searched) => {
                    for gone in self.held.extract_if(.., |path| !found.contains(path)) {
                        (self.report)(Change::Removed(gone));
                    }
                    self.end_first_search();
                    self.catching_up = None;
                }
                Err(garbled) => return Ok(Err(garbled)),
            }
        }
    }

    fn end_first_search(&mut self) {
        if !self.has_searched {
            self.has_searched = true;
            (self.report)(Change::Searched);
        }
    }
}
