//! Safetensors files.

mod header;

pub use header::Header;
