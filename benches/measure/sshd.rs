//! A real sshd on the loopback, behind a relay that delays its bytes and counts them.

use std::fs;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use trainscope::internals::Access;

/// In each direction.
pub const DELAY: Duration = Duration::from_millis(50);

pub struct Sshd {
    folder: TempDir,
    child: Child,
    bytes: Arc<AtomicU64>,
}

impl Sshd {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().display().to_string();
        for key in ["host", "user"] {
            let made = Command::new("ssh-keygen")
                .args(["-q", "-t", "ed25519", "-N", "", "-f", &format!("{home}/{key}")])
                .status();
            assert!(made.unwrap().success());
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server_config = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {home}/host\nAuthorizedKeysFile {home}/user.pub\nStrictModes no\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nPidFile none\nLogLevel QUIET\n\
             SetEnv HOME={home} XDG_CACHE_HOME={home}/cache\n"
        );
        fs::write(folder.path().join("sshd_config"), server_config).unwrap();
        let child = Command::new("/usr/sbin/sshd").args(["-D", "-f", &format!("{home}/sshd_config")]).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(500));

        let bytes = Arc::default();
        let relay_port = start_relay(port, Arc::clone(&bytes));
        let host_key = fs::read_to_string(folder.path().join("host.pub")).unwrap();
        fs::write(folder.path().join("known_hosts"), format!("[127.0.0.1]:{relay_port} {host_key}")).unwrap();
        let ssh = format!(
            "#!/bin/sh\nexec ssh -F none -o HostName=127.0.0.1 -p {relay_port} -i {home}/user \
             -o UserKnownHostsFile={home}/known_hosts \"$@\"\n"
        );
        fs::write(folder.path().join("ssh"), ssh).unwrap();
        fs::set_permissions(folder.path().join("ssh"), fs::Permissions::from_mode(0o700)).unwrap();
        Self { folder, child, bytes }
    }

    pub fn access(&self) -> Access {
        let program = Some(env!("CARGO_BIN_EXE_trainscope").to_owned());
        Access { ssh: self.folder.path().join("ssh"), program, ..Access::default() }
    }

    /// The server's cache folder, with its scan store.
    pub fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    /// All that has crossed the line so far, both ways, with ssh's own part.
    pub fn bytes(&self) -> f64 {
        self.bytes.load(Ordering::Relaxed) as f64
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn remote(path: &Path) -> PathBuf {
    format!("box:{}", path.display()).into()
}

fn start_relay(server_port: u16, bytes: Arc<AtomicU64>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(("127.0.0.1", server_port)).unwrap();
            carry(client.try_clone().unwrap(), server.try_clone().unwrap(), bytes.clone());
            carry(server, client, bytes.clone());
        }
    });
    port
}

fn carry(mut from: TcpStream, mut to: TcpStream, bytes: Arc<AtomicU64>) {
    to.set_nodelay(true).unwrap();
    let (sender, under_way) = channel::<(Instant, Vec<u8>)>();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            bytes.fetch_add(count as u64, Ordering::Relaxed);
            sender.send((Instant::now() + DELAY, buffer[..count].to_vec())).ok();
        }
    });
    std::thread::spawn(move || {
        for (due, part) in under_way {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&part).ok();
        }
        to.shutdown(Shutdown::Write).ok();
    });
}
