//! The table of episodes with the flags from the numbers, beside pyarrow reading the same columns.
//!
//!     cargo bench --bench flags -- PYTHON
//!
//! PYTHON needs numpy and pyarrow. It writes 1,000 episodes of 600 frames, and times its own reading without its start.

mod measure;

use measure::{best_of, peer_output, timed};
use trainscope::internals::{EpisodeFlags, Job, Places, Scope, Workspace};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/flags.py");

fn main() {
    let python = measure::arguments();
    let folder = tempfile::tempdir().unwrap();
    let dataset = folder.path().join("dataset");
    let Some(printed) = peer_output(&python, &[SCRIPT, dataset.to_str().unwrap()]) else {
        return println!("usage: PYTHON");
    };
    let pyarrow: f64 = printed.trim().parse().unwrap();
    let query = EpisodeFlags { dataset, scope: Scope::Numbers };
    let ours = best_of(9, || {
        let workspace = Workspace::new(Places::under(folder.path()));
        let (review, timing) = timed(|| workspace.ask(&query, &Job::default()).unwrap());
        let flagged = review.episodes.iter().filter(|episode| !episode.flags.is_empty());
        assert_eq!(flagged.map(|episode| episode.index).collect::<Vec<_>>(), [100, 200]);
        timing
    })
    .wall;
    println!("table and flags: {ours:.3} s, {:.2}x the {pyarrow:.3} s of pyarrow", ours / pyarrow);
    println!("peak memory: {:.0} MB", measure::memory("VmHWM"));
}
