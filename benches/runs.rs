//! Listing and watching 200 runs of 50 checkpoints, beside a bare walk that only asks for each file's size.
//!
//!     cargo bench --bench runs

mod measure;

use std::fs;
use std::path::Path;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use measure::timed;
use trainscope::internals::{Change, FolderToFollow, Following, Job, Places, Watching, Workspace};

fn link_all(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().flatten() {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() { fs::create_dir_all(target) } else { fs::hard_link(entry.path(), target) }
            .unwrap();
    }
}

fn main() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo/outputs/train/v071_base/checkpoints/000100");
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let save = |run: u32, step: u32| link_all(&sample, &root.path().join(format!("run{run}/checkpoints/{step:06}")));
    (0..200).for_each(|run| (1..=50).for_each(|step| save(run, step * 100)));
    let walk = timed(|| {
        walkdir::WalkDir::new(root.path()).into_iter().flatten().filter_map(|entry| entry.metadata().ok()).count()
    })
    .1;

    let (workspace, (sender, changes), started) =
        (Workspace::new(Places::under(root.path())), channel(), Instant::now());
    let following = Following {
        root: workspace.ask(&FolderToFollow(root.path().to_owned()), &Job::default()).unwrap(),
        watching: Watching::EventsAndPolling,
        places: None,
        search: Job::default(),
        lifetime: Job::default(),
    };
    std::thread::spawn(move || workspace.follow(following, &|change| drop(sender.send(change))));
    changes.recv().unwrap();
    let first = started.elapsed();
    let runs = 1 + changes.iter().take_while(|change| !matches!(change, Change::Searched)).count();
    let all = started.elapsed().as_secs_f64();
    println!("{runs} runs: the first after {first:.0?}, all after {all:.2} s, {:.2}x a bare walk", all / walk.wall);

    std::thread::sleep(Duration::from_secs(5));
    let idle = timed(|| std::thread::sleep(Duration::from_secs(20))).1;
    println!("idle: {:.2}% of a core", idle.cpu / idle.wall * 100.0);
    let change = timed(|| {
        save(77, 9900);
        changes.recv().unwrap()
    });
    println!(
        "a new checkpoint: reported after {:.0} ms, for {:.0} ms of CPU",
        change.1.wall * 1000.0,
        change.1.cpu * 1000.0
    );
}
