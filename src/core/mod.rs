//! Everything that Trainscope knows about files. It knows no egui, no clap and no human language.

pub mod catalog;
pub mod coded;
pub mod error;
pub mod files;
pub mod hub;
pub mod job;
pub mod json;
pub mod open;
pub mod places;
pub mod run;
pub mod save;
pub mod watch;
pub mod weights;
