//! Calling the user back: which events of a run are news, and sending them to a webhook.

mod lookout;
mod moves;
mod outbox;
mod payload;
pub mod stored;
mod webhook;

pub use lookout::{Alert, Event, Lookout};
pub use moves::Moves;
pub use outbox::Outbox;
pub use payload::{Message, Service};
pub use webhook::Webhook;
