//! The calls of one step on one rank, whichever file they came from.

use std::sync::Arc;

use super::context::Context;
use super::rules::Rule;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Trace {
    /// In the order in which they ran.
    pub calls: Vec<Call>,
    pub level: Option<String>,
    /// Only its start could be read.
    pub is_cut: bool,
    /// A comparison result has only those of the golden arguments that msprobe matched.
    pub(super) may_lack_arguments: bool,
    pub(super) context: Context,
}

/// One recorded call of an op or a module, with its inputs and outputs.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Call {
    pub name: Box<str>,
    pub(super) arguments: Box<[Argument]>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Argument {
    /// Such as `input.0.1`.
    pub key: Arc<str>,
    pub value: Value,
    /// For an item of `batch_isend_irecv`.
    pub transfer: Option<Transfer>,
    /// The rule that leaves it out.
    pub rule: Option<&'static Rule>,
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Transfer {
    pub is_sent: bool,
    pub peer: u32,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub enum Value {
    Null,
    Tensor(Tensor),
    /// Anything else, as text.
    Plain(Arc<str>),
}

/// What msprobe records of a tensor in place of its values.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Tensor {
    /// The type and the shape, as in `float32 [4, 8]`.
    pub form: Arc<str>,
    pub checksum: Option<Box<str>>,
    statistics: [f64; 4],
    is_known: [bool; 4],
}

impl Tensor {
    pub const STATISTICS: [&str; 4] = ["Max", "Min", "Mean", "Norm"];

    pub fn new(form: Arc<str>, checksum: Option<Box<str>>, statistics: [Option<f64>; 4]) -> Self {
        Self {
            form,
            checksum,
            is_known: statistics.map(|value| value.is_some()),
            statistics: statistics.map(Option::unwrap_or_default),
        }
    }

    pub fn statistics(&self) -> [Option<f64>; 4] {
        std::array::from_fn(|at| self.is_known[at].then_some(self.statistics[at]))
    }

    pub fn has_statistics_of(&self, other: &Self) -> bool {
        let mut pairs =
            self.statistics().into_iter().zip(other.statistics()).filter_map(|(ours, theirs)| ours.zip(theirs));
        pairs.all(|(ours, theirs)| ours == theirs || (ours.is_nan() && theirs.is_nan()))
    }
}

impl Value {
    pub fn tensor(&self) -> Option<&Tensor> {
        if let Self::Tensor(tensor) = self { Some(tensor) } else { None }
    }

    /// By the extremes alone, because a sum of finite half-precision values can overflow.
    pub fn is_non_finite(&self) -> bool {
        self.tensor().is_some_and(|tensor| tensor.statistics[..2].iter().any(|value| !value.is_finite()))
    }

    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tensor(ours), Self::Tensor(theirs)) => {
                let checksums = ours.checksum.as_ref().zip(theirs.checksum.as_ref());
                ours.form == theirs.form
                    && checksums.map_or_else(|| ours.has_statistics_of(theirs), |(ours, theirs)| ours == theirs)
            }
            (Self::Plain(ours), Self::Plain(theirs)) => ours == theirs,
            (Self::Null, Self::Null) => true,
            _ => false,
        }
    }
}

impl Call {
    /// The ranks of the call's group, where it names one.
    pub(super) fn group(&self) -> Option<Vec<u64>> {
        let mut inputs = self.arguments.iter().filter(|argument| argument.key.starts_with("input"));
        inputs.find_map(|argument| {
            serde_json::from_str(self.plain(&[&argument.key]).filter(|text| text.starts_with('['))?).ok()
        })
    }

    /// Whether the call's `src` or `dst` is `rank`. Nothing if it names none.
    pub(super) fn names_rank(&self, keyword: &str, rank: u64) -> Option<bool> {
        // A comparison result has the checksum of a number's text in its place.
        let spells = |text: &str, number: u64| {
            text == number.to_string() || text == format!("{:08x}", crc32fast::hash(number.to_string().as_bytes()))
        };
        self.plain(&[&format!("input.{keyword}"), "input.1"]).map(|text| spells(text, rank)).or_else(|| {
            let within = self.plain(&[&format!("input.group_{keyword}")])?;
            let place = self
                .group()
                .map_or(Some(rank), |ranks| ranks.iter().position(|own| *own == rank).map(|place| place as u64));
            Some(place.is_some_and(|place| spells(within, place)))
        })
    }

    pub fn is_module(&self) -> bool {
        self.name.starts_with("Module.") || self.name.starts_with("Cell.")
    }

    /// The name without the call's number: what comes before that, and what after.
    pub fn unnumbered(&self) -> (&str, &str) {
        let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let Some((start, last)) = at_last_dot(&self.name) else { return (&self.name, "") };
        if is_number(last) {
            return (start, "");
        }
        (at_last_dot(start).filter(|(_, number)| is_number(number)).map_or(start, |(op, _)| op), last)
    }

    /// The text of the first of these arguments that it has.
    pub(super) fn plain(&self, keys: &[&str]) -> Option<&str> {
        self.arguments.iter().filter(|argument| keys.contains(&&*argument.key)).find_map(|argument| {
            match &argument.value {
                Value::Plain(text) => Some(&**text),
                _ => None,
            }
        })
    }
}

/// For parts this short, a plain loop is much faster than `rsplit_once`.
fn at_last_dot(name: &str) -> Option<(&str, &str)> {
    name.bytes().rposition(|byte| byte == b'.').map(|dot| (&name[..dot], &name[dot + 1..]))
}

impl Trace {
    pub(super) fn unread() -> Self {
        Self { is_cut: true, ..Self::default() }
    }

    /// Drops the calls that a dump of `level` cannot have.
    pub(super) fn keep_level(&mut self, level: &str) {
        self.calls.retain(|call| level != if call.is_module() { "L1" } else { "L0" });
        self.is_cut |= self.calls.is_empty();
    }

    pub(super) fn lacks_checksums(&self) -> bool {
        let mut tensors = self
            .calls
            .iter()
            .flat_map(|call| &call.arguments)
            .filter_map(|argument| argument.value.tensor())
            .peekable();
        tensors.peek().is_some() && tensors.all(|tensor| tensor.checksum.is_none())
    }
}
