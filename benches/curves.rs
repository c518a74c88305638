//! Reading metrics beside a peer's time, and panning 20 runs of a million points.
//!
//!     cargo bench --bench curves -- FILE [PEER COMMAND...]
//!
//! FILE is an event file or a `.wandb` file. The peer command prints the seconds that it took to read it.

mod measure;

use std::path::{Path, PathBuf};

use egui::{Event, PointerButton, pos2};
use egui_kittest::kittest::Queryable;
use measure::{best_of, timed};
use trainscope::internals::{Job, Reader, source_named};

const RUNS: usize = 20;

fn main() {
    let arguments = measure::arguments();
    let [file, peer @ ..] = arguments.as_slice() else { return println!("usage: FILE [PEER COMMAND...]") };
    let read = |reader: &mut Reader, path: &Path| {
        reader.poll(&[source_named(path)], &Job::default());
        reader.metrics().series.values().map(|series| series.count()).sum::<usize>()
    };
    let before = measure::memory("VmRSS");
    let mut held = Reader::default();
    let points = read(&mut held, Path::new(file));
    println!("{points} points at {:.1} bytes each", (measure::memory("VmRSS") - before) * 1_048_576.0 / points as f64);
    let load = best_of(5, || timed(|| read(&mut Reader::default(), Path::new(file))).1).wall;
    let theirs = measure::peer_output(peer, &[]).map(|seconds| seconds.trim().parse::<f64>().unwrap());
    println!(
        "load: {load:.3} s{}",
        theirs.map(|theirs| format!(", {:.1}x as fast as the peer's {theirs:.2} s", theirs / load)).unwrap_or_default()
    );

    let (folder, bytes) = (tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), std::fs::read(file).unwrap());
    let name = Path::new(file).file_name().unwrap();
    let (growing, mut reader, cut) = (folder.path().join(name), Reader::default(), bytes.len() - bytes.len() / 1000);
    std::fs::write(&growing, &bytes[..cut]).unwrap();
    read(&mut reader, &growing);
    std::io::Write::write_all(&mut std::fs::File::options().append(true).open(&growing).unwrap(), &bytes[cut..])
        .unwrap();
    println!("appending a thousandth: {:.2}% of the load", timed(|| read(&mut reader, &growing)).1.wall / load * 100.0);
    if file.contains("tfevents") {
        pan(folder.path(), growing);
    }
}

fn pan(folder: &Path, events: PathBuf) {
    for run in (0..RUNS).map(|run| folder.join(format!("runs/r{run}"))) {
        std::fs::create_dir_all(&run).unwrap();
        std::fs::hard_link(&events, run.join("events.out.tfevents.1")).unwrap();
    }
    let mut window = measure::window(vec![folder.join("runs")], "curves", &folder.join("home"));
    for run in 0..RUNS {
        window.get_by_label(&format!("Compare with r{run}")).click();
        measure::settle(&mut window);
    }
    window.get_by_label("Enlarge").click();
    measure::settle(&mut window);
    let at = pos2(900.0, 500.0);
    for zoom in [1.0, 10.0, 10.0] {
        window.hover_at(at);
        window.event(Event::Zoom(zoom));
        window.event(Event::PointerButton {
            pos: at,
            button: PointerButton::Primary,
            pressed: true,
            modifiers: Default::default(),
        });
        measure::settle(&mut window);
        measure::frames(&format!("panning after zooming {zoom}x more"), &mut window, |window, frame| {
            window.hover_at(pos2(900.0 + (frame % 40) as f32 * 4.0, 500.0))
        });
        assert!(window.query_by_label("Show the whole range").is_some());
    }
}
