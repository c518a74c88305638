//! Learning which message each stretch of the output came from, and what `{% generation %}` encloses.
//!
//! MiniJinja does not tell where in the output it is. So `rewrite` prints a mark where a loop takes up a message, and
//! the marks are taken out afterwards. They are printed only where the template cannot read them back.

use std::ops::Range;
use std::sync::Arc;

use minijinja::value::{Enumerator, Object};
use minijinja::{State, Value};

/// One of Unicode's noncharacters, which are meant for a program's own use.
const MARK: &str = "\u{fdd0}";
/// The variable that turns the marks off, for a chat that holds that character itself.
pub const UNMARKED: &str = "@unmarked";

/// A message that is still known for itself after the template has sliced or filtered the list.
#[derive(Debug)]
pub struct Message {
    pub index: usize,
    pub fields: Value,
}

impl Object for Message {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.fields.as_object()?.get_value(key)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        self.fields.as_object()?.get_value_by_str(key)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.fields.as_object().map_or(Enumerator::Empty, |fields| fields.enumerate())
    }
}

/// What holds from one mark to the next.
#[derive(Clone, Copy, Default)]
struct Stretch {
    message: Option<usize>,
    is_trained: bool,
}

#[derive(Default)]
pub struct Marks {
    /// The loops over messages that are under way, the innermost last: each one's place in the program, and its message.
    loops: Vec<(u32, usize)>,
    is_trained: bool,
    printed: Vec<Stretch>,
}

/// The output without its marks.
pub struct Unmarked {
    pub text: String,
    /// In the order of the text, none of them empty.
    pub messages: Vec<(usize, Range<usize>)>,
    pub trained: Vec<Range<usize>>,
}

impl Marks {
    /// None was printed, so whatever looks like one is the chat's own.
    pub fn are_off(&self) -> bool {
        self.printed.is_empty()
    }

    /// Nothing if the text has marks that were not printed as such.
    pub fn take_out(&self, marked: &str) -> Option<Unmarked> {
        let mut parts = marked.split(MARK);
        let mut text = String::with_capacity(marked.len());
        text.push_str(parts.next()?);
        let mut messages = Vec::new();
        let mut trained = Vec::new();
        for stretch in &self.printed {
            let start = text.len();
            text.push_str(parts.next()?);
            if text.len() == start {
                continue;
            }
            if let Some(index) = stretch.message {
                messages.push((index, start..text.len()));
            }
            if stretch.is_trained {
                trained.push(start..text.len());
            }
        }
        parts.next().is_none().then_some(Unmarked { text, messages, trained })
    }
}

/// Applies `change`, and gives a mark to print if it changed anything.
fn mark(state: &mut State, change: impl FnOnce(&mut Marks) -> bool) -> Value {
    let is_off = state.lookup(UNMARKED).is_some();
    let marks = state.get_or_insert_extension_with(Marks::default);
    if is_off || !change(marks) {
        return Value::UNDEFINED;
    }
    let message = marks.loops.last().map(|(_, index)| *index);
    marks.printed.push(Stretch { message, is_trained: marks.is_trained });
    Value::from(MARK)
}

/// The loop at `place` has taken up `item`.
pub fn turn(state: &mut State, item: Value, place: u32) -> Value {
    let Some(message) = item.downcast_object_ref::<Message>() else { return Value::UNDEFINED };
    mark(state, |marks| {
        marks.loops.pop_if(|(own, _)| *own == place);
        marks.loops.push((place, message.index));
        true
    })
}

pub fn loop_end(state: &mut State, place: u32) -> Value {
    mark(state, |marks| marks.loops.pop_if(|(own, _)| *own == place).is_some())
}

/// `{% generation %}` begins or ends.
pub fn generation(state: &mut State, begins: bool) -> Value {
    mark(state, |marks| {
        marks.is_trained = begins;
        true
    })
}
