//! What is done to a text before it is cut: a list of steps, run fast for ids or plainly for offsets.

mod character_map;
mod shortcuts;
mod step;

use std::ops::Range;

pub use character_map::CharacterMap;
use shortcuts::Shortcuts;
pub use step::{Form, MARK, Step};

use super::rewritten::{Rewritten, Tracking};
use crate::core::error::Cause;

enum Stage {
    /// Consecutive steps that change most characters without regard to their neighbours.
    Local(Shortcuts),
    Other(Step),
}

#[derive(Default)]
pub struct Normalizer {
    stages: Vec<Stage>,
}

/// The stages write to these in turns.
#[derive(Default)]
pub struct Buffers([Rewritten; 2]);

/// A normalized text with the way back to its original.
pub struct Traced<'a> {
    original: &'a [u8],
    /// One for each step that changed something. Only the last keeps its text.
    layers: Vec<Rewritten>,
}

impl Normalizer {
    pub fn new(steps: Vec<Step>) -> Self {
        let mut stages = Vec::new();
        for step in steps {
            match stages.last_mut() {
                _ if !step.is_local() => stages.push(Stage::Other(step)),
                Some(Stage::Local(shortcuts)) => shortcuts.steps.push(step),
                _ => stages.push(Stage::Local(Shortcuts::new(step))),
            }
        }
        Self { stages }
    }

    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// `text` is UTF-8, and so is the result.
    #[inline]
    pub fn rewrite<'a>(&self, text: &'a [u8], Buffers([done, next]): &'a mut Buffers) -> Result<&'a [u8], Cause> {
        let mut is_changed = false;
        for stage in &self.stages {
            let input = if is_changed { &done.text } else { text };
            next.text.clear();
            let changes = match stage {
                Stage::Local(shortcuts) => shortcuts.apply(input, &mut next.text).map(|()| true)?,
                Stage::Other(step) => step.apply(input, next)?,
            };
            if changes {
                std::mem::swap(&mut done.text, &mut next.text);
                is_changed = true;
            }
        }
        Ok(if is_changed { &done.text } else { text })
    }

    pub fn trace<'a>(&self, text: &'a [u8], tracking: Tracking) -> Result<Traced<'a>, Cause> {
        if tracking == Tracking::Off {
            let mut only = Rewritten::default();
            only.text = self.rewrite(text, &mut Buffers::default())?.to_vec();
            return Ok(Traced::of(text, Some(only)));
        }
        let steps = self.stages.iter().flat_map(|stage| match stage {
            Stage::Local(shortcuts) => shortcuts.steps.as_slice(),
            Stage::Other(step) => std::slice::from_ref(step),
        });
        let mut traced = Traced { original: text, layers: Vec::new() };
        for step in steps {
            let mut layer = Rewritten::new(tracking);
            if step.apply(traced.text(), &mut layer)? {
                if let Some(before) = traced.layers.last_mut() {
                    before.text = Vec::new();
                }
                traced.layers.push(layer);
            }
        }
        Ok(traced)
    }
}

impl<'a> Traced<'a> {
    #[inline]
    pub fn of(original: &'a [u8], rewritten: Option<Rewritten>) -> Self {
        Self { original, layers: rewritten.map_or_else(Vec::new, |only| vec![only]) }
    }

    #[inline]
    pub fn text(&self) -> &[u8] {
        self.layers.last().map_or(self.original, |last| &last.text)
    }

    pub fn source(&self, range: Range<usize>) -> Range<usize> {
        self.layers.iter().rev().fold(range, |range, layer| layer.source(range))
    }
}
