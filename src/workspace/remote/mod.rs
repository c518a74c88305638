//! Other machines: one connection to each, through the system's ssh, kept up for as long as something waits on it.

mod following;
mod host;
mod link;
mod login;
mod ssh;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

pub use host::Call;
use host::Host;
pub use login::{Prompt, PromptKind, answer_for_ssh};
use serde::de::DeserializeOwned;
pub use ssh::install_line;

use super::{Wake, Workspace, locked, wire};
use crate::core::error::{Cause, Result};
use crate::core::files::Look;
use crate::core::job::Job;
use crate::core::location;

/// How hosts are reached.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub ssh: PathBuf,
    /// Where its config is, for offering the hosts in it.
    pub ssh_folder: PathBuf,
    /// The Trainscope that ssh starts to put its questions to the window. Without it, ssh asks on the terminal.
    pub askpass: Option<PathBuf>,
    /// Where Trainscope is, by host, if the user has said so.
    pub programs: BTreeMap<String, String>,
    /// The same for every other host.
    pub program: Option<String>,
}

impl Default for Access {
    fn default() -> Self {
        let named = std::env::var_os("TRAINSCOPE_SSH").filter(|name| !name.is_empty());
        Self {
            ssh: named.unwrap_or("ssh".into()).into(),
            ssh_folder: dirs::home_dir().unwrap_or_default().join(".ssh"),
            askpass: None,
            programs: BTreeMap::new(),
            program: None,
        }
    }
}

impl Access {
    fn program_on(&self, host: &str) -> Option<&str> {
        self.programs.get(host).or(self.program.as_ref()).map(String::as_str)
    }
}

/// A host that cannot be asked just now.
#[derive(Clone, Debug, PartialEq)]
pub struct Outage {
    pub host: String,
    /// When it was last heard from. Nothing if it never was.
    pub since: Option<SystemTime>,
    pub cause: Cause,
    /// Otherwise it waits for the user, because trying again could lock their account or would change nothing.
    pub retries: bool,
}

/// What all hosts share.
#[derive(Default)]
struct Setup {
    access: Mutex<Access>,
    /// Called when a host goes, comes back, or has a question.
    wake: Mutex<Option<Wake>>,
}

impl Setup {
    fn wake(&self) {
        let wake = locked(&self.wake).clone();
        if let Some(wake) = wake {
            wake();
        }
    }
}

#[derive(Default)]
pub(super) struct Hosts {
    setup: Arc<Setup>,
    by_name: Mutex<BTreeMap<String, Arc<Host>>>,
}

impl Hosts {
    fn get(&self, name: &str) -> Arc<Host> {
        let mut by_name = locked(&self.by_name);
        by_name.entry(name.to_owned()).or_insert_with(|| Host::new(name, self.setup.clone())).clone()
    }

    fn all(&self) -> Vec<Arc<Host>> {
        locked(&self.by_name).values().cloned().collect()
    }

    /// Connects first if need be. With `wake`, the call goes stale when its answer does, or the host comes back.
    pub fn call(&self, host: &str, work: wire::Work, wake: Option<Wake>, job: &Job) -> Call {
        self.get(host).call(work, wake, job, link::keep_connected)
    }
}

impl Drop for Hosts {
    fn drop(&mut self) {
        for host in self.all() {
            host.close();
        }
    }
}

impl Workspace {
    /// It holds for connections that are made from now on.
    pub fn set_access(&self, access: Access) {
        *locked(&self.0.hosts.setup.access) = access;
    }

    /// `wake` is called from another thread when [`Self::outages`] or [`Self::login_prompt`] has changed.
    pub fn watch_hosts(&self, wake: Wake) {
        *locked(&self.0.hosts.setup.wake) = Some(wake);
    }

    pub fn outages(&self) -> Vec<Outage> {
        self.0.hosts.all().iter().filter_map(|host| host.outage()).collect()
    }

    /// What ssh wants to know, if anything.
    pub fn login_prompt(&self) -> Option<Arc<Prompt>> {
        self.0.hosts.all().iter().find_map(|host| host.prompt())
    }

    /// Does `work` on `path` again each time that the line to its host has dropped and come back.
    pub fn across_breaks<T>(&self, path: &Path, job: &Job, work: impl Fn() -> Result<T>) -> Result<T> {
        loop {
            match (work(), host_to_ask(path)) {
                (Err(error), Some(host)) if error.cause.may_pass() => self.0.hosts.wait_for(host, job)?,
                (outcome, _) => return outcome,
            }
        }
    }

    /// Tries a host that is offline at once. What is asked of it meanwhile waits for the result.
    pub fn reconnect(&self, host: &str) {
        self.0.hosts.get(host).retry_now();
    }
}

/// The host to ask about `path`. A file of this machine with such a name wins.
pub(super) fn host_to_ask(path: &Path) -> Option<&str> {
    let host = location::host_of(path)?;
    let is_here = path.iter().next().is_some_and(|first| Path::new(first).is_there());
    if is_here { None } else { Some(host) }
}

/// Reads what `host` sent. No path in it can name a file of this machine or of a third, whatever it says.
pub(super) fn decode_from<T: DeserializeOwned>(host: &str, bytes: &[u8]) -> Result<T> {
    let mut translate = |path: &str| {
        let is_inner = !path.contains([':', '\\'])
            && Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if is_inner {
            path.to_owned()
        } else if path.starts_with("//") {
            // Two slashes after the colon would make it a web address.
            format!("{host}:/{}", path.trim_start_matches('/'))
        } else {
            format!("{host}:{path}")
        }
    };
    wire::decode(bytes, &mut translate).map_err(|cause| cause.at(host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_from_a_host_leads_anywhere_else() {
        let paths =
            ["/etc/passwd", "//etc", "../x", "a/../../x", "other:/x", "C:\\x", "\\\\share\\x"].map(PathBuf::from);
        for path in decode_from::<Vec<PathBuf>>("box", &wire::encode(&paths.to_vec()).unwrap()).unwrap() {
            assert_eq!(location::host_of(&path), Some("box"), "{path:?}");
        }
        let inner = PathBuf::from("data/chunk-000/file-000.parquet");
        assert_eq!(decode_from("box", &wire::encode(&inner).unwrap()), Ok(inner));
    }
}
