//! What the readers of dumps and results share.

use std::sync::Arc;

use crate::core::files::MB;

/// The most that is read of each file of a dump.
pub const SIZE_LIMIT: u64 = 4096 * MB;

/// Keeps one copy of texts that most calls repeat.
#[derive(Default)]
pub(super) struct Texts(foldhash::HashSet<Arc<str>>);

impl Texts {
    /// One spelling of a type and a shape, however the file spaces them.
    pub fn form(&mut self, dtype: &str, shape: &[u8]) -> Arc<str> {
        let mut form = String::with_capacity(48) + dtype.strip_prefix("torch.").unwrap_or(dtype) + " ";
        for &byte in shape.iter().filter(|byte| byte.is_ascii_graphic()) {
            form.push(char::from(byte));
            if byte == b',' {
                form.push(' ');
            }
        }
        self.share(&form)
    }

    pub fn share(&mut self, text: &str) -> Arc<str> {
        if let Some(known) = self.0.get(text) {
            return known.clone();
        }
        let shared = Arc::<str>::from(text);
        self.0.insert(shared.clone());
        shared
    }
}
