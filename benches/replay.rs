//! Replaying a run's checkpoints, beside a plain script that does the same.
//!
//!     cargo bench --bench replay -- PYTHON RUN DATASET EPISODES
//!
//! PYTHON has LeRobot, RUN is of a policy that does not sample and was trained on the CPU, and EPISODES is like `10,11`.

mod measure;

use measure::{arguments, peer_output, timed};
use serde_json::Value;

const ROUNDS: usize = 3;

fn main() {
    let arguments = arguments();
    let [python, run, dataset, episodes] = arguments.as_slice() else {
        println!("skipped: give PYTHON RUN DATASET EPISODES");
        return;
    };
    let peer = [python.clone(), concat!(env!("CARGO_MANIFEST_DIR"), "/benches/replay_peer.py").to_owned()];
    let (mut our_best, mut their_best) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        // An empty scan store, so that every checkpoint is replayed.
        let cache = tempfile::tempdir().unwrap();
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_trainscope"));
        command.args(["replay", run, "--json", "--python", python, "--dataset", dataset, "--episodes", episodes]);
        command.env("XDG_CACHE_HOME", cache.path());
        let (ours, our_time) = timed(|| command.output().unwrap());
        let (theirs, their_time) = timed(|| peer_output(&peer, &[run, dataset, episodes]).unwrap());
        our_best = our_best.min(our_time.wall);
        their_best = their_best.min(their_time.wall);

        let answer: Value = serde_json::from_slice(&ours.stdout).unwrap();
        let rows = answer["checkpoints"].as_array().unwrap();
        let errors: Vec<f64> = theirs.lines().filter_map(|line| line.parse().ok()).collect();
        assert_eq!(rows.len(), errors.len());
        for (row, error) in rows.iter().zip(errors) {
            assert!((row["mae"].as_f64().unwrap() / error - 1.0).abs() < 1e-3, "{row}");
        }
    }
    println!("replay {our_best:.1} s, plain script {their_best:.1} s: {:.2} times (target 1.2)", our_best / their_best);
}
