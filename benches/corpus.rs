//! From file to report, beside the bare engine on the same lines in memory; then at ten and more times the size.
//!
//!     cargo bench --bench corpus -- VOCAB CORPUS

mod measure;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use measure::{best_of, timed};
use trainscope::internals::{Corpus, CorpusOptions, Job, Options, Tokenizer, measure_corpus};

fn main() {
    let arguments = measure::arguments();
    let [vocab, path] = arguments.as_slice() else { return println!("usage: VOCAB CORPUS") };
    let (threads, size) = (std::thread::available_parallelism().unwrap().get(), std::fs::metadata(path).unwrap().len());
    let open = || Tokenizer::open(Path::new(vocab), None).unwrap();
    let report = |copies: u64, job: &Job| {
        let (tokenizer, corpus) =
            (open(), Corpus::open(&vec![PathBuf::from(path); copies as usize], CorpusOptions::default()).unwrap());
        timed(|| measure_corpus(&corpus, Some(&tokenizer), threads, job, &|_| {})).1
    };
    let (once, tenfold) = (best_of(5, || report(1, &Job::default())), report(10, &Job::default()));
    println!(
        "file to report: {:.0} MB/s; ten times the input takes {:.1}x as long",
        size as f64 / 1e6 / once.wall,
        tenfold.wall / once.wall
    );
    let copies = 2_000_000_000_u64.div_ceil(size);
    println!("2 GB: {:.1} s, peak memory {:.0} MB", report(copies, &Job::default()).wall, measure::memory("VmHWM"));
    let job = Job::default();
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| report(copies, &job));
        std::thread::sleep(Duration::from_secs(1));
        let cancelled = Instant::now();
        job.cancel();
        worker.join().unwrap();
        println!("cancel: {:.0?}", cancelled.elapsed());
    });

    let text = std::fs::read_to_string(path).unwrap();
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let bare = best_of(5, || {
        let (tokenizer, next) = (open(), AtomicUsize::new(0));
        let work = || {
            let mut session = tokenizer.session();
            while let Some(some) = lines.chunks(4096).nth(next.fetch_add(1, Ordering::Relaxed)) {
                std::hint::black_box(
                    some.iter().map(|line| session.count(line.as_bytes(), Options::default()).unwrap()).sum::<usize>(),
                );
            }
        };
        timed(|| std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))))).1
    });
    println!("file to report runs at {:.0}% of the bare engine's speed", bare.wall / once.wall * 100.0);
}
