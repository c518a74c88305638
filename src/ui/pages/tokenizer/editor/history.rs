//! Undo and redo. A step holds what changed, and never the whole text.

use std::ops::Range;

use crate::core::files::MB;

const MOST_STEPS: usize = 1000;
const MOST_BYTES: usize = 128 * MB as usize;

/// Neighbouring edits of one kind are undone together.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Typing,
    Erasing,
    /// A paste, a cut, or a text from elsewhere.
    Single,
}

#[derive(Clone)]
pub struct Step {
    pub at: usize,
    pub removed: String,
    pub inserted: String,
    pub selected_before: Range<usize>,
}

#[derive(Default)]
pub struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    /// The kind of edit that may still join the last step.
    open: Option<Kind>,
}

impl History {
    pub fn record(&mut self, step: Step, kind: Kind) {
        self.undone.clear();
        let is_joined = self.open == Some(kind) && self.done.last_mut().is_some_and(|last| last.absorb(&step));
        if !is_joined {
            self.done.push(step);
        }
        self.open = (kind != Kind::Single).then_some(kind);
        // As after a composition that was cancelled.
        if self.done.pop_if(|last| last.removed == last.inserted).is_some() {
            self.close_step();
        }
        let mut bytes: usize = self.done.iter().map(Step::size).sum();
        while self.done.len() > MOST_STEPS || bytes > MOST_BYTES {
            bytes -= self.done.remove(0).size();
        }
    }

    pub fn close_step(&mut self) {
        self.open = None;
    }

    pub fn undo(&mut self) -> Option<Step> {
        self.close_step();
        let step = self.done.pop()?;
        self.undone.push(step.clone());
        Some(step)
    }

    pub fn redo(&mut self) -> Option<Step> {
        self.close_step();
        let step = self.undone.pop()?;
        self.done.push(step.clone());
        Some(step)
    }
}

impl Step {
    fn size(&self) -> usize {
        self.removed.len() + self.inserted.len()
    }

    /// Makes `next` a part of this step, if it goes on where this one ended.
    fn absorb(&mut self, next: &Self) -> bool {
        let (end, next_end) = (self.at + self.inserted.len(), next.at + next.removed.len());
        let only_erases = self.inserted.is_empty() && next.inserted.is_empty();
        if next.at >= self.at && next_end == end {
            self.inserted.replace_range(next.at - self.at.., &next.inserted);
        } else if only_erases && next_end == self.at {
            self.removed.insert_str(0, &next.removed);
            self.at = next.at;
        } else if only_erases && next.at == self.at {
            self.removed.push_str(&next.removed);
        } else {
            return false;
        }
        true
    }
}
