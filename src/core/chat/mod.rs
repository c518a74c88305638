//! Chats, and the templates that turn them into the text that a model sees.
//!
//! The reference is `apply_chat_template` of transformers, which runs Jinja on Python's values. MiniJinja runs the
//! template here: `program` compiles it, `environment`, `methods` and `python` make its values behave as Python's, and
//! `limits` holds it in, since a template is a program from a stranger.

mod conversation;
mod environment;
mod limits;
mod marks;
mod methods;
mod program;
mod python;
mod rendered;
mod rewrite;
mod templates;
#[cfg(test)]
mod tests;

pub use conversation::{Chat, is_chat};
pub use python::pretty;
pub use rendered::{Part, Rendered, Turn};
pub use templates::{TEMPLATE_LIMIT, TemplateFile, Templates};
