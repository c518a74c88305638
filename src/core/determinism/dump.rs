//! `dump.json`, read in one pass into flat lists of arguments.

use std::fmt::Write;
use std::path::Path;

use jiter::{Jiter, JiterError, Peek};

use super::context::Context;
use super::marking;
use super::texts::{SIZE_LIMIT, Texts};
use super::trace::{Argument, Call, Tensor, Trace, Transfer, Value};
use crate::core::error::{Cause, Error};
use crate::core::files;
use crate::core::job::Job;
use crate::core::json::{self, DEPTH_LIMIT, Json};

type Parsed<T = ()> = Result<T, JiterError>;

/// A cut file gives the calls before the cut, and says so.
pub fn read(file: &Path, rank: u64, job: &Job) -> (Trace, Vec<Error>) {
    let mut trace = Trace::default();
    let outcome = files::read(file, SIZE_LIMIT)
        .and_then(|bytes| parse(&files::text(&bytes), rank, job, &mut trace).map_err(|cause| cause.at(file)));
    trace.is_cut = outcome.is_err();
    let mut problems: Vec<_> = outcome.err().into_iter().collect();
    trace.context = Context::beside(file, &mut problems);
    (trace, problems)
}

fn parse(text: &str, rank: u64, job: &Job, trace: &mut Trace) -> Result<(), Cause> {
    if text.trim_start().is_empty() {
        return Err(Cause::Empty);
    }
    let json = Jiter::new(text.as_bytes()).with_allow_inf_nan();
    let mut reader = Reader { json, texts: Texts::default(), key: String::new(), arguments: Vec::new() };
    match reader.file(rank, job, trace) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Cause::MissingKey { key: "data".into() }),
        Err(error) => Err(json::explain(&error, text.as_bytes())),
    }
}

struct Reader<'a> {
    json: Jiter<'a>,
    texts: Texts,
    /// Of the value that is being read.
    key: String,
    arguments: Vec<Argument>,
}

impl Reader<'_> {
    /// Reads the whole file into `trace`, and gives whether it has the key `data`.
    fn file(&mut self, rank: u64, job: &Job, trace: &mut Trace) -> Parsed<bool> {
        let mut next = self.json.next_object()?.map(str::to_owned);
        let mut has_data = false;
        while let Some(key) = next {
            if key == "data" {
                has_data = true;
                let mut next = self.json.next_object()?.map(Box::from);
                while let Some(name) = next {
                    if job.is_cancelled() {
                        return Ok(true);
                    }
                    self.record()?;
                    let call = Call { name, arguments: self.arguments.drain(..).collect() };
                    trace.calls.push(marking::marked(call, rank));
                    next = self.json.next_key()?.map(Box::from);
                }
            } else {
                let value = self.any(1)?;
                if key == "level"
                    && let Json::Text(level) = value
                {
                    trace.level = Some(level);
                }
            }
            next = self.json.next_key()?.map(str::to_owned);
        }
        self.json.finish()?;
        Ok(has_data)
    }

    fn any(&mut self, depth: usize) -> Parsed<Json> {
        let peek = self.json.peek()?;
        Json::next(&mut self.json, peek, depth)
    }

    fn record(&mut self) -> Parsed {
        let mut next = self.json.next_object()?;
        while let Some(field) = next {
            self.key.clear();
            let is_named = matches!(field, "input_kwargs" | "parameters");
            let is_gradient = !["input_args", "input_kwargs", "input", "output", "parameters"].contains(&field);
            match field {
                "input_args" | "input_kwargs" => self.key.push_str("input"),
                _ => self.key.push_str(field),
            }
            let first = self.arguments.len();
            match self.json.peek()? {
                Peek::Object if is_named => {
                    let first = self.json.known_object()?.map(str::to_owned);
                    self.entries(first, 3)?;
                }
                peek @ (Peek::Array | Peek::Object) => self.value(peek, 3)?,
                other => self.json.known_skip(other)?,
            }
            // A parameter's gradient stands in a list of one, and goes by the parameter's name.
            if is_gradient && let [only] = &mut self.arguments[first..] {
                only.key = self.texts.share(&self.key);
            }
            next = self.json.next_key()?;
        }
        Ok(())
    }

    fn push(&mut self, value: Value) {
        self.arguments.push(Argument { key: self.texts.share(&self.key), value, transfer: None, rule: None });
    }

    fn inner(&mut self, part: impl std::fmt::Display, peek: Peek, depth: usize) -> Parsed {
        let length = self.key.len();
        write!(self.key, ".{part}").ok();
        self.value(peek, depth + 1)?;
        self.key.truncate(length);
        Ok(())
    }

    fn entries(&mut self, mut next: Option<String>, depth: usize) -> Parsed {
        while let Some(name) = next {
            let peek = self.json.peek()?;
            self.inner(name, peek, depth)?;
            next = self.json.next_key()?.map(str::to_owned);
        }
        Ok(())
    }

    fn value(&mut self, peek: Peek, depth: usize) -> Parsed {
        match peek {
            Peek::Array | Peek::Object if depth >= DEPTH_LIMIT => return Err(json::too_deep(&self.json)),
            Peek::Array => {
                let mut next = self.json.known_array()?;
                let mut index = 0;
                while let Some(peek) = next {
                    self.inner(index, peek, depth)?;
                    next = self.json.array_step()?;
                    index += 1;
                }
            }
            Peek::Object => self.object(depth)?,
            _ => match Json::next(&mut self.json, peek, depth)? {
                Json::Null => self.push(Value::Null),
                other => self.push_plain(&other),
            },
        }
        Ok(())
    }

    fn push_plain(&mut self, value: &Json) {
        let text = self.texts.share(&value.text().map_or_else(|| value.to_string(), str::to_owned));
        self.push(Value::Plain(text));
    }

    /// A description of one value, or a dictionary of the program's own, whose entries are descriptions in turn.
    fn object(&mut self, depth: usize) -> Parsed {
        let first = self.arguments.len();
        let mut fields = Vec::new();
        let mut dtype = None;
        let mut shape = None;
        let mut checksum = None;
        let mut statistics = [None; 4];
        let mut next = self.json.known_object()?.map(Field::named);
        while let Some(field) = next {
            match (field, self.json.peek()?) {
                (Field::Other(name), peek @ (Peek::Array | Peek::Object))
                    if peek == Peek::Object || !["value", "group_ranks"].contains(&name.as_str()) =>
                {
                    self.inner(name, peek, depth)?
                }
                (Field::Other(name), _) => fields.push((name, self.any(depth)?)),
                (Field::Known(name), Peek::Object) => self.inner(name, Peek::Object, depth)?,
                (Field::Known("dtype"), Peek::String) => dtype = Some(self.texts.share(self.json.known_str()?)),
                (Field::Known("md5"), Peek::String) => checksum = Some(self.json.known_str()?.into()),
                (Field::Known("shape"), Peek::Array) => {
                    let start = self.json.current_index();
                    self.json.known_skip(Peek::Array)?;
                    shape = Some(self.json.slice_to_current(start));
                }
                (Field::Known(name), peek) => match Tensor::STATISTICS.iter().position(|known| *known == name) {
                    Some(at) if matches!(peek, Peek::String | Peek::Null | Peek::Array) => {
                        statistics[at] = self.any(depth)?.text().and_then(|text| text.parse().ok())
                    }
                    Some(at) if matches!(peek, Peek::True | Peek::False) => {
                        statistics[at] = Some(f64::from(self.json.known_bool(peek)?))
                    }
                    Some(at) => statistics[at] = Some(self.json.known_float(peek)?),
                    None => self.json.known_skip(peek)?,
                },
            }
            next = self.json.next_key()?.map(Field::named);
        }
        match dtype.zip(shape) {
            Some((dtype, shape)) => {
                // What else a tensor's entry holds, such as its placement, is not compared.
                self.arguments.truncate(first);
                let form = self.texts.form(&dtype, shape);
                self.push(Value::Tensor(Tensor::new(form, checksum, statistics)));
            }
            None => self.described(Json::Object(fields), first),
        }
        Ok(())
    }

    /// `first` is where the arguments from inside this object start.
    fn described(&mut self, fields: Json, first: usize) {
        match (fields["op"].text().zip(fields["peer"].count()), self.arguments.get_mut(first)) {
            (Some((op, peer)), Some(tensor)) => {
                tensor.key = self.texts.share(&self.key);
                tensor.transfer = Some(Transfer { is_sent: op.contains("send"), peer: peer as u32 });
            }
            _ => {
                if let Some(value) = ["value", "format", "group_ranks"].iter().find_map(|key| fields.get(key)) {
                    self.push_plain(value);
                }
            }
        }
    }
}

/// Spares a copy of the keys that every tensor has.
enum Field {
    Known(&'static str),
    Other(String),
}

impl Field {
    fn named(name: &str) -> Self {
        const OF_TENSORS: [&str; 9] = ["type", "dtype", "shape", "Max", "Min", "Mean", "Norm", "requires_grad", "md5"];
        OF_TENSORS.into_iter().find(|known| *known == name).map_or_else(|| Self::Other(name.to_owned()), Self::Known)
    }
}
