//! Comparing two large dumps beside msprobe, how the time grows, and scrolling their calls.
//!
//!     cargo bench --bench diverge -- PAIR [PEER COMMAND...]
//!
//! PAIR holds `target` and `golden`. The peer command prints its CPU seconds and its peak memory in kB.

mod measure;

use std::path::Path;

use measure::{best_of, timed};
use trainscope::internals::{Analysis, Input, Job, Study};

fn compare(pair: &Path) -> f64 {
    let input = Input::Dumps(["target", "golden"].map(|side| pair.join(side)));
    best_of(3, || timed(|| assert!(Analysis::of(&Study::read(&input, &Job::default()).unwrap(), &[]).root.is_some())).1)
        .cpu
}

/// `order` gives the op of each side's calls.
fn synthetic(folder: &Path, calls: u64, order: fn(u64, u64) -> u64) -> f64 {
    for (side, name) in (0..).zip(["target", "golden"]) {
        let tensor = |value: u64| format!(r#"[{{"dtype": "float32", "shape": [4], "md5": "{value:08x}"}}]"#);
        let call = |at: u64| {
            format!(
                r#""Torch.op{}.{at}.forward": {{"input_args": {}, "output": {}}}"#,
                order(side, at),
                tensor(at),
                tensor(at + side)
            )
        };
        std::fs::create_dir_all(folder.join(name)).unwrap();
        std::fs::write(
            folder.join(name).join("dump.json"),
            format!(r#"{{"data": {{{}}}}}"#, (0..calls).map(call).collect::<Vec<_>>().join(",")),
        )
        .unwrap();
    }
    compare(folder)
}

fn main() {
    let arguments = measure::arguments();
    let [pair, peer @ ..] = arguments.as_slice() else { return println!("usage: PAIR [PEER COMMAND...]") };
    let (cpu, peak) = (compare(Path::new(pair)), measure::memory("VmHWM"));
    println!("comparison: {cpu:.3} s of CPU, {peak:.0} MB");
    if let Some(printed) = measure::peer_output(peer, &[]) {
        let theirs: Vec<f64> = printed.split_whitespace().map(|figure| figure.parse().unwrap()).collect();
        println!(
            "{:.0}x less than the peer's {:.1} s, {:.2} of its {:.0} MB",
            theirs[0] / cpu,
            theirs[0],
            peak * 1024.0 / theirs[1],
            theirs[1] / 1024.0
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let alike: fn(u64, u64) -> u64 = |_, at| at % 200;
    let scrambled: fn(u64, u64) -> u64 =
        |side, at| std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::with_seed(side), at) % 200;
    for (name, order) in [("matching", alike), ("hardly matching", scrambled)] {
        let [small, large] = [44_000, 440_000].map(|calls| synthetic(folder.path(), calls, order));
        println!("{name} sides: ten times the calls take {:.1}x the {small:.3} s", large / small);
    }
    let mut window = measure::window(vec![pair.into()], "determinism", folder.path());
    window.hover_at(egui::pos2(500.0, 700.0));
    measure::frames("scrolling the calls", &mut window, |window, _| measure::scroll(window, 4000.0));
}
