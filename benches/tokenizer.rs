//! Counting tokens, in one pass with a cold cache, beside the peers that a script times on the same files.
//!
//!     cargo bench --bench tokenizer -- [--brief] VOCAB CORPUS [PEER COMMAND...]
//!
//! `measure/tokenizers.rs` says what the peer command is given and prints. `--brief` stops after one thread.

mod measure;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use measure::{Timing, best_of, timed};
use trainscope::internals::{Options, Tokenizer};

const DOCUMENT_BYTES: usize = 4096;

fn main() {
    let mut arguments = measure::arguments();
    let is_brief = measure::take_flag(&mut arguments, "--brief");
    let [vocab, corpus, command @ ..] = arguments.as_slice() else {
        return println!("usage: [--brief] VOCAB CORPUS [PEER COMMAND...]");
    };
    let text = std::fs::read(corpus).unwrap();
    let (documents, megabytes) = (documents(&text), text.len() as f64 / 1e6);
    let open = || Tokenizer::open(Path::new(vocab), None).unwrap();
    let (tokenizer, load) = timed(open);
    let digest = digest(&tokenizer, &documents);
    println!("load: {:.3} s", load.cpu);
    for threads in [1, 2] {
        let pass = best_of(3, || count(&open(), &documents, threads));
        let ours = megabytes / if threads == 1 { pass.cpu } else { pass.wall };
        println!("{threads} thread(s): {ours:.0} MB/s");
        for peer in measure::tokenizers::peers(command, vocab, corpus, threads, DOCUMENT_BYTES) {
            println!(
                "  {} ({}): {:.0} MB/s, ours {:.2}x; our load takes {:.2}x its time",
                peer.name,
                if digest.starts_with(&peer.digest) { "same ids" } else { "OTHER IDS" },
                peer.speed,
                ours / peer.speed,
                load.cpu / peer.load_seconds
            );
        }
        if is_brief {
            return;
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

fn digest(tokenizer: &Tokenizer, documents: &[&[u8]]) -> String {
    let (mut session, mut ids) = (tokenizer.session(), Vec::new());
    let mut hash = ring::digest::Context::new(&ring::digest::SHA256);
    for document in documents {
        session.ids(document, Options::default(), &mut ids).unwrap();
        hash.update(bytemuck::cast_slice(&ids));
    }
    hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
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
