//! A server for the tests of ssh: a home folder of its own, behind a stand-in for ssh.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use trainscope::internals::{Access, Launch};

use crate::support::*;

pub struct Server(TempDir);

impl Server {
    /// With the demo in its home folder, and Trainscope where pip puts it.
    pub fn new() -> Self {
        let server = Self(TempDir::new().unwrap());
        copy(&demo(""), &server.path(""));
        age(&server.path(""));
        symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/ssh"), server.own("ssh")).unwrap();
        server.install(".local/bin");
        server
    }

    pub fn install(&self, folder: &str) {
        fs::create_dir_all(self.path(folder)).unwrap();
        symlink(env!("CARGO_BIN_EXE_trainscope"), self.path(folder).join("trainscope")).unwrap();
    }

    /// A file of the stand-in's.
    pub fn own(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn path(&self, inner: &str) -> PathBuf {
        self.own("home").join(inner)
    }

    pub fn binary(&self) -> Command {
        let mut command = binary();
        command.env("TRAINSCOPE_SSH", self.own("ssh"));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.binary().args(arguments))
    }

    pub fn window(&self, paths: &[&Path], page: &str, home: TempDir) -> Screen {
        let access = Access {
            ssh: self.own("ssh"),
            ssh_folder: self.own("dot-ssh"),
            askpass: Some(env!("CARGO_BIN_EXE_trainscope").into()),
            ..Access::default()
        };
        let paths = paths.iter().map(|path| path.to_path_buf()).collect();
        let page = Some(page.to_owned()).filter(|page| !page.is_empty());
        Screen::launch(Launch { paths, page, access, ..Launch::default() }, home)
    }

    fn signal(&self, signal: &str) -> bool {
        let pid = fs::read_to_string(self.own("pid")).unwrap();
        Command::new("sh").args(["-c", "kill $0 $1 2>/dev/null", signal, pid.trim()]).status().unwrap().success()
    }

    pub fn cut(&self) {
        write(&self.own("down"), "");
        assert!(self.signal("-KILL"));
    }

    pub fn mend(&self) {
        fs::remove_file(self.own("down")).unwrap();
    }

    pub fn assert_no_process_stays(&self) {
        let started = Instant::now();
        while self.signal("-0") {
            assert!(started.elapsed() < PATIENCE, "the server still runs");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
