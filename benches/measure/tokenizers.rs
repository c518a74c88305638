//! What a script says of the other tokenizers: `{"peers": {name: {"mb_per_cpu_s": …, "tokens": …, …}}}`.

use serde_json::Value;

pub struct Peer {
    /// With its version.
    pub name: String,
    /// In MB/s: of CPU time on one thread, and otherwise of wall time.
    pub speed: f64,
    pub load_seconds: f64,
    pub tokens: u64,
    /// The start of the SHA-256 of its ids, each in four bytes.
    pub digest: String,
}

/// The fastest first. `command` is given the vocabulary, the corpus, the threads and `--doc-bytes`, which is 0 for lines.
pub fn peers(command: &[String], vocab: &str, corpus: &str, threads: usize, document_bytes: usize) -> Vec<Peer> {
    let arguments = [vocab, corpus, &threads.to_string(), "--doc-bytes", &document_bytes.to_string()];
    let Some(report) = super::peer_output(command, &arguments) else { return Vec::new() };
    let report: Value = serde_json::from_str(&report).unwrap();
    let peer = |(name, figures): (&String, &Value)| {
        Some(Peer {
            name: format!("{name} {}", figures["version"].as_str()?),
            speed: figures[if threads == 1 { "mb_per_cpu_s" } else { "mb_per_wall_s" }].as_f64()?,
            load_seconds: figures["load_cpu_s"].as_f64()?,
            tokens: figures["tokens"].as_u64()?,
            digest: figures["ids_sha256"].as_str()?.to_owned(),
        })
    };
    let mut peers: Vec<_> = report["peers"].as_object().unwrap().iter().filter_map(peer).collect();
    peers.sort_by(|one, other| other.speed.total_cmp(&one.speed));
    peers
}
