//! What each turn of a chat costs.

use super::numbers::count;
use super::{Lang, say};
use crate::core::chat::{Chat, Part, Turn};

pub fn part(lang: Lang, chat: &Chat, part: Part) -> String {
    match part {
        Part::Opening => lang.say("chat_opening"),
        Part::Message(index) => say!(lang, "chat_message", number = index + 1, role = chat.role(index)),
        Part::Closing => lang.say("chat_closing"),
    }
}

/// A table with its header. The last column is there if the template says what is trained on.
pub fn turn_rows(lang: Lang, chat: &Chat, turns: &[Turn], says_trained: bool) -> Vec<Vec<String>> {
    let mut rows = vec![vec![lang.say("chat_turn"), lang.say("chat_tokens"), lang.say("chat_trained")]];
    for turn in turns {
        rows.push(vec![part(lang, chat, turn.part), count(turn.tokens as u64), count(turn.trained_tokens as u64)]);
    }
    if !says_trained {
        for row in &mut rows {
            row.truncate(2);
        }
    }
    rows
}
