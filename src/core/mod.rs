//! Everything that Trainscope knows about files. It knows no egui, no clap and no human language.

pub mod architecture;
pub mod catalog;
pub mod check;
mod clock;
pub mod coded;
pub mod corpus;
pub mod cpu;
mod delimited;
pub mod determinism;
pub mod episodes;
pub mod error;
pub mod files;
pub mod hub;
pub mod job;
pub mod json;
pub mod lines;
pub mod log_text;
pub mod metrics;
pub mod names;
pub mod open;
mod parquet;
pub mod places;
pub mod priority;
pub mod prompts;
pub mod reads;
pub mod release;
pub mod run;
pub mod save;
pub mod store;
#[cfg(test)]
mod testing;
pub mod tokenizer;
pub mod vocab;
pub mod watch;
pub mod weights;
