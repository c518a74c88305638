//! Counting tokens, in one pass with a cold cache, beside the peers that a script times on the same files.
//!
//!     cargo bench --bench tokenizer -- VOCAB CORPUS [PEER COMMAND...]
//!
//! The peer command is given VOCAB, CORPUS and the number of threads, and prints `{"peers": {name: {...}}}`.

mod measure;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use measure::{Timing, best_of, timed};
use trainscope::internals::{Options, Tokenizer};

const DOCUMENT_BYTES: usize = 4096;

fn main() {
    let arguments = measure::arguments();
    let [vocab, corpus, peer @ ..] = arguments.as_slice() else {
        return println!("usage: VOCAB CORPUS [PEER COMMAND...]");
    };
    let text = std::fs::read(corpus).unwrap();
    let (documents, megabytes) = (documents(&text), text.len() as f64 / 1e6);
    let open = || Tokenizer::open(Path::new(vocab), None).unwrap();
    let load = best_of(3, || timed(open).1);
    println!("load: {:.3} s", load.cpu);
    for threads in [1, 2] {
        let pass = best_of(5, || count(&open(), &documents, threads));
        let ours = megabytes / if threads == 1 { pass.cpu } else { pass.wall };
        println!("{threads} thread(s): {ours:.0} MB/s");
        let Some(report) = measure::peer_output(peer, &[vocab, corpus, &threads.to_string()]) else { continue };
        for (name, peer) in serde_json::from_str::<serde_json::Value>(&report).unwrap()["peers"].as_object().unwrap() {
            if let Some((speed, peer_load)) = peer[if threads == 1 { "mb_per_cpu_s" } else { "mb_per_wall_s" }]
                .as_f64()
                .zip(peer["load_cpu_s"].as_f64())
            {
                println!(
                    "  {name} {}: {speed:.0} MB/s, ours {:.2}x; our load takes {:.2}x its time",
                    peer["version"].as_str().unwrap_or_default(),
                    ours / speed,
                    load.cpu / peer_load
                );
            }
        }
    }
    let letters: Vec<_> =
        std::iter::successors(Some(1u32), |state| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)))
            .map(|state| b'a' + (state >> 16) as u8 % 26)
            .take(1 << 20)
            .collect();
    for (name, text) in [("letters", letters), ("spaces", [vec![b' '; 1 << 20], vec![b'a']].concat())] {
        println!("1 MB of {name}: {:.3} s", best_of(3, || count(&open(), &[&text], 1)).cpu);
    }
}

/// Runs of whole lines.
fn documents(mut text: &[u8]) -> Vec<&[u8]> {
    let mut documents = Vec::new();
    while !text.is_empty() {
        let end = text
            .iter()
            .skip(DOCUMENT_BYTES)
            .position(|&byte| byte == b'\n')
            .map_or(text.len(), |at| DOCUMENT_BYTES + at + 1);
        documents.extend(text.split_off(..end));
    }
    documents
}

fn count(tokenizer: &Tokenizer, documents: &[&[u8]], threads: usize) -> Timing {
    const TAKEN: usize = 64;
    let next = AtomicUsize::new(0);
    let work = || {
        let mut session = tokenizer.session();
        while let Some(some) = documents.chunks(TAKEN).nth(next.fetch_add(1, Ordering::Relaxed)) {
            std::hint::black_box(
                some.iter().map(|document| session.count(document, Options::default()).unwrap()).sum::<usize>(),
            );
        }
    };
    timed(|| std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))))).1
}
