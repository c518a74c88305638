//! Runs on a server, through a real sshd on the loopback with a delay, beside the same work on this machine.
//!
//!     cargo bench --bench remote -- BOX
//!
//! BOX holds `outputs/train` with 20 runs of ten 200 MB checkpoints. It needs OpenSSH's client and server.

mod measure;

#[cfg(unix)]
fn main() {
    let runs = std::path::absolute(&measure::arguments()[0]).unwrap().join("outputs/train");
    let sshd = measure::sshd::Sshd::start();
    over_ssh::check(&sshd, &runs);
    over_ssh::log_lines(&sshd);
    over_ssh::list_and_idle(&sshd, &runs);
}

#[cfg(not(unix))]
fn main() {}

#[cfg(unix)]
mod over_ssh {
    use std::fs;
    use std::io::Write;
    use std::path::Path;
    use std::process::Command;
    use std::time::{Duration, Instant};

    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;
    use trainscope::internals::{Launch, Window};

    use crate::measure::sshd::{Sshd, remote};
    use crate::measure::{self, Timing};

    type Screen = Harness<'static, Window>;

    fn window(sshd: &Sshd, path: &Path, page: &str, home: &Path) -> Screen {
        let (paths, page) = (vec![remote(path)], Some(page.to_owned()));
        let mut window =
            measure::unsettled_window(Launch { paths, page, access: sshd.access(), ..Launch::default() }, home);
        measure::settle(&mut window);
        window
    }

    pub fn check(sshd: &Sshd, runs: &Path) {
        let run = fs::read_dir(runs).unwrap().next().unwrap().unwrap().path();
        let access = sshd.access();
        let time = |command: &str, path: &Path| -> Timing {
            measure::best_of(3, || {
                fs::remove_dir_all(sshd.cache()).ok();
                let mut program = Command::new(env!("CARGO_BIN_EXE_trainscope"));
                program.env("TRAINSCOPE_SSH", &access.ssh).env("XDG_CACHE_HOME", sshd.cache());
                program.arg(command).arg(path).args(["--json", "--remote-program", env!("CARGO_BIN_EXE_trainscope")]);
                let (output, timing) = measure::timed(|| program.output().unwrap());
                assert!(command != "check" || !output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
                timing
            })
        };
        // The shortest command: it connects, and is told that the path is not there.
        let connecting = time("inspect", &remote(Path::new("/nowhere"))).wall;
        let local = time("check", &run).wall;
        let before = sshd.bytes();
        let there = time("check", &remote(&run)).wall;
        let kilobytes = (sshd.bytes() - before) / 3e3;
        println!(
            "check: {there:.2} s, of which {connecting:.2} s to connect; the rest is {:.2}x the local {local:.2} s; {kilobytes:.0} KB",
            (there - connecting) / local
        );
    }

    pub fn log_lines(sshd: &Sshd) {
        let folder = tempfile::tempdir().unwrap();
        let run = folder.path().join("run");
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo/outputs/train/v071_base");
        assert!(Command::new("cp").arg("-r").arg(source).arg(&run).status().unwrap().success());
        let mut log = fs::File::options().append(true).open(run.join("train.log")).unwrap();
        let mut window = window(sshd, &run, "log", &folder.path().join("home"));
        let (before, mut times) = (sshd.bytes(), Vec::new());
        for line in 0..20 {
            let pause = Instant::now();
            measure::run_until(&mut window, |_| pause.elapsed() > Duration::from_millis(600 + 37 * line));
            let text = format!("line {line} of the benchmark");
            writeln!(log, "{text}").unwrap();
            times.push(measure::run_until(&mut window, |window| {
                window.query_all_by_label_contains(&text).next().is_some()
            }));
        }
        times.sort_by(f64::total_cmp);
        let kilobytes = (sshd.bytes() - before) / 20e3;
        println!("a new log line: median {:.2} s, longest {:.2} s; {kilobytes:.1} KB each", times[10], times[19]);
    }

    pub fn list_and_idle(sshd: &Sshd, runs: &Path) {
        let home = tempfile::tempdir().unwrap();
        // An empty folder, to be connected.
        let empty = home.path().join("empty");
        fs::create_dir(&empty).unwrap();
        let mut window = window(sshd, &empty, "overview", home.path());
        let before = sshd.bytes();
        window.event(egui::Event::Paste(remote(runs).display().to_string()));
        window.step();
        let seconds = measure::run_until(&mut window, |window| window.state().run_count() == 20);
        print!("the list of 20 runs: {seconds:.2} s and {:.0} KB; ", (sshd.bytes() - before) / 1e3);
        measure::settle(&mut window);
        println!("with every status and verdict: {:.0} KB", (sshd.bytes() - before) / 1e3);

        let (before, started) = (sshd.bytes(), Instant::now());
        measure::run_until(&mut window, |_| started.elapsed() > Duration::from_secs(60));
        println!("idle: {:.1} KB a minute", (sshd.bytes() - before) / 1e3);
    }
}
