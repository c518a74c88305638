//! Which episodes of a dataset were recorded badly, and at which moment. Each is held to the dataset's other episodes.

mod arm;
mod camera;
mod flag;
mod footage;
mod length;
mod motion;
mod review;
#[cfg(test)]
mod tests;
mod track;
mod usual;
mod viewing;

pub use flag::{Flag, Reason};
pub use review::{Review, Reviewed, Reviewer};
pub use viewing::Viewings;
