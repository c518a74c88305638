//! Joining the lines that a window broke at its edge, as Windows PowerShell does with redirected stderr.
//!
//! The width is not recorded, so a line is joined to the next only where their words belong together.

use super::printed::{self, Pattern};

/// Takes each printed line, with the number of the file's line where it begins.
pub type Sink<'a> = &'a mut dyn FnMut(&str, u64);

/// No window is narrower.
const NARROWEST: usize = 30;
/// This many lines of exactly the greatest width show that words are cut there.
const LINES_AT_AN_EDGE: u32 = 3;
const LONGEST_JOINED: usize = 1 << 14;

/// The ends at which one of LeRobot's messages is plainly not over.
static UNFINISHED: Pattern = Pattern::new(
    r"(INFO( [0-9:-]+){0,2}|\.py:[0-9]+|Output( dir:)?|(Checkpoint|Eval)( policy( after| at)?( step)?)?| step( [0-9]+:)?|Suite( overall( aggregated:)?)?|Effective( batch( size:( [0-9]+ [x=])*( [0-9]+)?)?)?|End( of)?) *$",
);
static OPEN_ROW: Pattern = Pattern::new(r"(overall aggregated: *\{|\{'(loss|eval_|train_|test_))[^}]*$");

#[derive(Clone, Default)]
pub struct Unwrapper {
    held: String,
    held_number: u64,
    /// The width of the last part of `held`.
    last_width: usize,
    widest: usize,
    lines_at_widest: u32,
}

impl Unwrapper {
    pub fn push(&mut self, line: &str, number: u64, sink: Sink<'_>) {
        let width = line.chars().count();
        if width > self.widest {
            self.widest = width;
            self.lines_at_widest = 0;
        }
        self.lines_at_widest += u32::from(width == self.widest);
        match self.joint(line) {
            Some(joint) => self.held.push_str(joint),
            None => {
                self.flush(sink);
                self.held_number = number;
            }
        }
        self.held.push_str(line);
        self.last_width = width;
    }

    pub fn flush(&mut self, sink: Sink<'_>) {
        // PowerShell quotes a shortened copy of the line in its error record.
        if !self.held.is_empty() && !self.held.trim_start().starts_with("+ CategoryInfo") {
            sink(&self.held, self.held_number);
        }
        self.held.clear();
    }

    /// What stood between the held line and `next`, if they are one line.
    fn joint(&self, next: &str) -> Option<&'static str> {
        let held = self.held.as_str();
        if held.is_empty() || held.len() > LONGEST_JOINED || self.widest < NARROWEST {
            return None;
        }
        if next.contains("%|") || printed::has_level(next) || next.starts_with("At line:") {
            return None;
        }
        let first_word = next.split_whitespace().next()?;
        let has_space = held.ends_with(' ') || next.starts_with(' ');
        let is_at_edge = self.last_width == self.widest;
        if printed::from_step(held).is_some() {
            let last_word = held.split_whitespace().next_back()?;
            if printed::is_figure(last_word) && printed::is_figure(first_word) {
                return (!first_word.starts_with("step:")).then_some(" ");
            }
            let is_cut_word = is_at_edge && !has_space && printed::is_figure(&[last_word, first_word].concat());
            return is_cut_word.then_some("");
        }
        let is_cut = is_at_edge && !has_space && self.lines_at_widest >= LINES_AT_AN_EDGE;
        let joint = if has_space || is_cut { "" } else { " " };
        if held.contains('{') && OPEN_ROW.is_match(held) {
            return (!next.contains("{'")).then_some(joint);
        }
        let had_no_room = self.last_width + 1 + first_word.chars().count() > self.widest;
        let is_unfinished = || is_cut || UNFINISHED.is_match(held);
        (had_no_room && held.contains("INFO") && is_unfinished()).then_some(joint)
    }
}
