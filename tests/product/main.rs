//! The product as its users meet it: through the binary, and through the window.
//! Tests marked `#[ignore]` hold it to the reference samples in `TRAINSCOPE_SAMPLES`.

mod alerts;
mod both_faces;
mod both_faces_text;
mod charts;
mod chats;
mod checking;
mod choosing;
#[cfg(unix)]
mod copying;
mod corpora;
mod datasets;
mod disk;
mod diverging;
mod downloading;
mod editing;
mod episodes;
mod every_control;
mod hard_days;
mod home;
mod layers;
mod log_tab;
mod logging;
mod metrics;
mod models;
mod player;
#[cfg(unix)]
mod remote_commands;
#[cfg(unix)]
mod remote_window;
mod renamed;
#[cfg(unix)]
mod replay;
mod report;
mod runs;
mod saved_logs;
mod scan_store;
#[cfg(unix)]
mod server;
mod small_window;
mod status;
mod support;
mod systems;
mod tensors;
mod text_pages;
mod tokenizing;
mod trackers;
mod trials;
mod verdicts;
mod watching;
mod weighing;
mod window;
