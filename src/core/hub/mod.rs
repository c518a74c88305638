//! The Hugging Face Hub: its cache on disk, and downloads on request.

mod cache;
mod client;
mod download;

pub use cache::*;
pub use client::agent;
pub use download::download_vocabulary;
