//! Whether a checkpoint is sound. Small rules give findings, and the verdicts follow from those.

mod checker;
pub mod commands;
mod dependencies;
mod evidence;
mod extents;
mod facts;
mod finding;
mod holdings;
mod memory;
mod normalizers;
mod pretrained;
pub mod provenance;
mod recording;
mod report;
mod request;
mod resume;
mod rules;
mod scaling;
mod warnings;
mod witnesses;

pub use checker::Checker;
pub use evidence::{Evidence, Unchecked};
pub use finding::{Finding, Issue, Severity, Verdict};
pub use report::{Checked, Report};
pub use request::{Depth, Request};
pub use resume::halved_for;
pub use warnings::{loss_history, of_metrics, summary_of_metrics};
