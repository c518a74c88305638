//! What runs hold on the disk, and what could go. Nothing here deletes.

mod census;
mod plan;
mod users;

pub use census::{Census, Holdings, total};
pub use plan::{Keep, Offer, Part, Plan, Situation};
pub use users::Uses;
