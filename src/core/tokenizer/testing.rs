//! What the tests of both engines share.

use super::{Options, Tokenizer};

/// Texts that are queued together have the ids that each has alone.
pub fn assert_queued_alike(tokenizer: &Tokenizer, texts: &[String]) {
    let mut session = tokenizer.session();
    let mut ids = Vec::new();
    let mut ends = Vec::new();
    for text in texts {
        session.queue(text).unwrap();
        ids.extend(session.encode(text.as_bytes(), Options::default()).unwrap().ids);
        ends.push(ids.len());
    }
    let mut queued = None;
    session.drain(|tokens| queued = Some((tokens.ids.clone(), tokens.ends.clone()))).unwrap();
    assert_eq!(queued, Some((ids, ends)), "{texts:?}");
}
