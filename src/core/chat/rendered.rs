//! A rendered chat, and what its tokens say about each turn.

use std::ops::Range;

use super::conversation::Chat;
use crate::core::tokenizer::{Encoding, Tokenizer};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rendered {
    pub text: String,
    /// Which message was being written, in the order of the text. Empty where that cannot be told.
    pub(super) messages: Vec<(usize, Range<usize>)>,
    /// What `{% generation %}` encloses. Unset if the template does not say what is trained on.
    pub trained: Option<Vec<Range<usize>>>,
}

/// What a stretch of the text stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// What the template writes before the first message, such as BOS, tools or a system prompt of its own.
    Opening,
    Message(usize),
    /// What it writes after the last, such as the generation prompt.
    Closing,
}

/// The cost of one part, with the tokens that the template puts around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub part: Part,
    pub tokens: usize,
    pub trained_tokens: usize,
    /// From its first token to its last.
    pub bytes: Range<usize>,
}

/// How many tokens a sequence must hold to keep these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answers {
    /// The first token of the first answer. With less, nothing that the assistant says is left.
    pub first_token: usize,
    /// The token that ends the last answer.
    pub end_token: usize,
}

impl Rendered {
    /// Whether a token with these offsets is trained on. As in transformers, it is enough that it overlaps.
    pub fn is_trained(&self, bytes: &Range<usize>) -> bool {
        let ranges = self.trained.as_deref().unwrap_or_default();
        let next = ranges.partition_point(|range| range.end <= bytes.start);
        ranges.get(next).is_some_and(|range| range.start < bytes.end)
    }

    /// The role of a message whose words the template passes over in silence, as many do with `User` or `human`.
    /// It may have its reasons to drop or rewrite a message of a usual role, so those are never named.
    pub fn ignored_role<'a>(&self, chat: &'a Chat) -> Option<&'a str> {
        const USUAL: [&str; 5] = ["system", "developer", "user", "assistant", "tool"];
        // Looking for each of very many would take quadratic time.
        const MOST_SOUGHT: usize = 8;
        let unusual = (0..chat.messages.len()).filter(|&index| !USUAL.contains(&chat.role(index)));
        let is_missing = |index: &usize| {
            let has_text = self.messages.iter().any(|(own, _)| own == index);
            !has_text && !self.text.contains(chat.last_word(*index))
        };
        unusual.take(MOST_SOUGHT).find(is_missing).map(|index| chat.role(index))
    }

    /// Whether the template begins the first message with a system prompt of its own, whose tokens then count for it.
    pub fn hides_system_prompt(&self, chat: &Chat) -> bool {
        /// Enough for BOS and the header of a turn.
        const HEADER_BYTES: usize = 64;
        let names_system = |text: &str| text[..text.floor_char_boundary(HEADER_BYTES)].contains("system");
        let Some((0, first)) = self.messages.first() else { return false };
        let own = chat.messages[0]["content"].text().unwrap_or_default();
        chat.role(0) == "user" && self.text.get(first.clone()).is_some_and(names_system) && !names_system(own)
    }

    /// Whether the template's loops have shown where the answers are. They do not if it copies the messages first.
    pub(super) fn shows_turns(&self, chat: &Chat) -> bool {
        let has_answer = (0..chat.messages.len()).any(|index| chat.is_answer(index));
        self.messages.iter().any(|(index, _)| !has_answer || chat.is_answer(*index))
    }

    /// Takes each message to end where the text of the chat up to it parts from this text, if that gives every message
    /// its own words. `text_up_to` renders so many messages.
    pub(super) fn find_turns(&mut self, chat: &Chat, text_up_to: impl Fn(usize) -> Option<String>) {
        self.messages.clear();
        let mut found = Vec::new();
        let mut start = 0;
        for index in 0..chat.messages.len() {
            let Some(shorter) = text_up_to(index + 1) else { return };
            let shared = shorter.bytes().zip(self.text.bytes()).take_while(|(theirs, ours)| theirs == ours).count();
            let end = self.text.floor_char_boundary(shared);
            if end <= start || !self.text[start..end].contains(chat.last_word(index)) {
                return;
            }
            found.push((index, start..end));
            start = end;
        }
        self.messages = found;
    }

    /// The part that holds the byte `at`.
    fn part_at(&self, at: usize) -> Part {
        let begun = self.messages.partition_point(|(_, range)| range.start <= at);
        match self.messages[..begun].last() {
            None => Part::Opening,
            Some((_, range)) if begun == self.messages.len() && at >= range.end => Part::Closing,
            Some((index, _)) => Part::Message(*index),
        }
    }

    /// Every message and the template's own parts, which together have all the tokens. A token counts where it begins.
    /// Empty where the template does not show which text is whose.
    pub fn turns(&self, chat: &Chat, encoding: &Encoding) -> Vec<Turn> {
        if self.messages.is_empty() {
            return Vec::new();
        }
        let parts = [Part::Opening].into_iter().chain((0..chat.messages.len()).map(Part::Message));
        let mut turns: Vec<_> =
            parts.chain([Part::Closing]).map(|part| Turn { part, tokens: 0, trained_tokens: 0, bytes: 0..0 }).collect();
        // Most templates write the system message before their loop, so the opening is that message.
        let opens_with_system =
            matches!(chat.role(0), "system" | "developer") && self.messages.iter().all(|(index, _)| *index != 0);
        let mut has_begun = false;
        for bytes in &encoding.offsets {
            has_begun |= bytes.end > 0;
            let place = match self.part_at(bytes.start) {
                // An EOS that the tokenizer adds stands for no text.
                _ if has_begun && bytes.end == 0 => turns.len() - 1,
                Part::Opening if opens_with_system => 1,
                Part::Opening => 0,
                Part::Message(index) => index + 1,
                Part::Closing => turns.len() - 1,
            };
            let turn = &mut turns[place];
            if turn.tokens == 0 {
                turn.bytes.start = bytes.start;
            }
            turn.bytes.end = turn.bytes.end.max(bytes.end);
            turn.tokens += 1;
            turn.trained_tokens += usize::from(self.is_trained(bytes));
        }
        turns.retain(|turn| turn.tokens > 0 || matches!(turn.part, Part::Message(_)));
        turns
    }

    /// `header` is what the template writes before an answer's own words. Nothing for a chat without an answer, or
    /// where the template does not show which text is whose.
    pub fn answers(&self, chat: &Chat, header: &str, tokenizer: &Tokenizer, encoding: &Encoding) -> Option<Answers> {
        let mut answers = self.messages.iter().filter(|(index, _)| chat.is_answer(*index));
        let first = answers.next()?;
        let (last_index, last) = answers.next_back().unwrap_or(first);
        let start = match self.trained.as_deref() {
            Some([trained, ..]) => trained.start,
            _ => {
                let own = self.text[first.1.clone()].bytes();
                first.1.start + own.zip(header.bytes()).take_while(|(ours, usual)| ours == usual).count()
            }
        };
        let offsets = &encoding.offsets;
        let first_token = (offsets.partition_point(|bytes| bytes.end <= start) + 1).min(offsets.len());

        let last_start = self.messages.iter().find(|(index, _)| index == last_index)?.1.start;
        let tokens = offsets.partition_point(|bytes| bytes.start < last_start)
            ..offsets.partition_point(|bytes| bytes.start < last.end);
        let is_special = |place: usize| tokenizer.token(encoding.ids[place]).is_some_and(|token| token.is_special);
        let is_blank = |place: usize| self.text.get(offsets[place].clone()).is_some_and(|text| text.trim().is_empty());
        // A line end often follows the end token, and losing that does no harm.
        let end = tokens.clone().rev().find(|&place| is_special(place) || !is_blank(place));
        Some(Answers { first_token, end_token: end.map_or(tokens.end, |place| place + 1) })
    }
}
