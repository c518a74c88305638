//! Python's tracebacks in console text, under whatever prefix a launcher or a log collector gave each line.

use super::fault::Fault;
use super::printed::Pattern;

const HEADER: &str = "Traceback (most recent call last)";
const FRAME: &str = "  File \"";
const LONGEST_EXCEPTION: usize = 1000;

/// A class with a module, or one whose name is unlike the word that begins a message or a bar.
static EXCEPTION: Pattern = Pattern::new(
    r"^(?:(?:[A-Za-z_][A-Za-z0-9_<>]*\.)+[A-Za-z_][A-Za-z0-9_]*|[A-Z]+[a-z]+[A-Z][A-Za-z0-9]*|[A-Za-z0-9]*(?:Error|Exception))(?::? *$|: )",
);
/// What stands before a traceback that ends no process.
static SURVIVED: Pattern = Pattern::new(r"Exception ignored|Exception in thread|--- Logging error ---");

/// One exception, with those that led to it.
#[derive(Clone, Default)]
pub struct Raised {
    /// The line of the last exception in the chain.
    pub exception: String,
    pub fault: Option<Fault>,
    pub has_interrupt: bool,
    /// Its frames begin inside a function, which may have caught it and gone on.
    pub may_be_caught: bool,
    /// It replaces the one given before, which it is chained to.
    pub is_chained: bool,
    is_ignored: bool,
}

#[derive(Clone, Copy)]
struct Open {
    /// The bytes before each line's own text.
    margin: usize,
    awaits_first_frame: bool,
}

/// The tracebacks of one process.
#[derive(Clone, Default)]
pub struct Tracebacks {
    open: Option<Open>,
    raised: Raised,
    next_is_chained: bool,
    next_is_ignored: bool,
}

impl Tracebacks {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Gives the exception that this line completes.
    pub fn line(&mut self, line: &str) -> Option<Raised> {
        if line.contains(HEADER) {
            self.begin(line.split(HEADER).next().unwrap_or_default());
            return None;
        }
        let Some(open) = &mut self.open else {
            self.next_is_chained |= line.contains("he above exception");
            self.next_is_ignored |= SURVIVED.is_match(line);
            return None;
        };
        if let Some(margin) = line.find(FRAME) {
            open.margin = margin;
            if std::mem::take(&mut open.awaits_first_frame) {
                self.raised.may_be_caught = !line.contains("in <module>") && !line.contains("_run_module_as_main");
            }
            return None;
        }
        let exception = line.get(open.margin..).filter(|text| EXCEPTION.is_match(text))?.trim_end();
        self.open = None;
        let raised = &mut self.raised;
        raised.exception = exception[..exception.floor_char_boundary(LONGEST_EXCEPTION)].to_owned();
        raised.fault = raised.fault.into_iter().chain(Fault::named_in(exception)).min();
        raised.has_interrupt |= exception.starts_with("KeyboardInterrupt");
        (!raised.is_ignored).then(|| raised.clone())
    }

    fn begin(&mut self, before: &str) {
        // A loader's worker sends its own traceback inside the message of the main one.
        let is_of_worker = before.ends_with("Original ");
        let is_ignored = std::mem::take(&mut self.next_is_ignored);
        if std::mem::take(&mut self.next_is_chained) || is_of_worker {
            self.raised.is_chained = true;
        } else {
            self.raised = Raised { is_ignored, ..Raised::default() };
        }
        // The header may follow a bar on its line, or stand in the frame that `rich` draws.
        let has_other_text = before.contains("%|") || before.contains('─');
        let margin = if has_other_text { 0 } else { before.trim_end_matches("Original ").len() };
        self.open = Some(Open { margin, awaits_first_frame: !is_of_worker });
    }
}
