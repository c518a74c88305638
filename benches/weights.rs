//! The statistics of a large safetensors file beside `cat`, and the memory that they and a comparison take.
//!
//!     cargo bench --bench weights -- FILE

mod measure;

use std::path::Path;
use std::process::{Command, Stdio};

use measure::{best_of, timed};
use trainscope::internals::{Drift, Job, Model, Statistics};

fn main() {
    let arguments = measure::arguments();
    let [file] = arguments.as_slice() else { return println!("usage: FILE") };
    let open = || Model::open(Path::new(file)).unwrap();
    let cat = best_of(9, || {
        timed(|| assert!(Command::new("cat").arg(file).stdout(Stdio::null()).status().unwrap().success())).1
    })
    .wall;
    let ours = best_of(9, || timed(|| Statistics::of(&open(), &Job::default()).unwrap().total()).1).wall;
    println!("statistics: {ours:.3} s, {:.2}x the {cat:.3} s of cat", ours / cat);
    let drift = best_of(3, || timed(|| Drift::between(&open(), &open(), &Job::default()).unwrap().total).1).wall;
    println!("comparison: {drift:.3} s, {:.2}x cat", drift / cat);
    println!("peak memory: {:.0} MB", measure::memory("VmHWM"));
}
