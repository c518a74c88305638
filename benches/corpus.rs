//! From file to report, by line: on one thread beside the peers, which get the lines in memory; then on all cores
//! beside the bare engine, and at ten and more times the size.
//!
//!     cargo bench --bench corpus -- [--brief] VOCAB CORPUS [PEER COMMAND...]
//!
//! `measure/tokenizers.rs` says what the peer command is given and prints. `--brief` stops after the peers.

mod measure;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use measure::{best_of, timed};
use trainscope::internals::{Corpus, CorpusOptions, Job, Tokenizer, measure_corpus};

fn main() {
    let mut arguments = measure::arguments();
    let is_brief = measure::take_flag(&mut arguments, "--brief");
    let [vocab, path, command @ ..] = arguments.as_slice() else {
        return println!("usage: [--brief] VOCAB CORPUS [PEER COMMAND...]");
    };
    let (threads, size) = (std::thread::available_parallelism().unwrap().get(), std::fs::metadata(path).unwrap().len());
    let open = || Tokenizer::open(Path::new(vocab), None).unwrap();
    let mut counted = (0, 0);
    let alone = best_of(3, || {
        let (tokenizer, corpus) = (open(), Corpus::open(&[PathBuf::from(path)], CorpusOptions::default()).unwrap());
        let (stats, timing) = timed(|| measure_corpus(&corpus, Some(&tokenizer), 1, &Job::default(), &|_| {}).unwrap());
        counted = (stats.bytes, stats.tokens.total);
        timing
    });
    // Like the peers' figure, this is of the lines' bytes, without their ends.
    let (ours, tokens) = (counted.0 as f64 / 1e6 / alone.cpu, counted.1);
    println!("file to report, one thread: {ours:.0} MB/s");
    for peer in measure::tokenizers::peers(command, vocab, path, 1, 0) {
        let verdict = if peer.tokens == tokens { "same count" } else { "OTHER COUNT" };
        println!("  {} ({verdict}): {:.0} MB/s, ours {:.2}x", peer.name, peer.speed, ours / peer.speed);
    }
    if is_brief {
        return;
    }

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
            while let Some(some) = lines.chunks(512).nth(next.fetch_add(1, Ordering::Relaxed)) {
                some.iter().for_each(|line| session.queue(line).unwrap());
                session.drain(|tokens| assert_eq!(tokens.ends.len(), some.len())).unwrap();
            }
        };
        timed(|| std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))))).1
    });
    println!("file to report runs at {:.0}% of the bare engine's speed", bare.wall / once.wall * 100.0);
}
