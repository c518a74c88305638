//! Where a call was made: its stack from `stack.json`, and its modules from `construct.json`.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use jiter::{Jiter, JiterError};

use super::texts::{SIZE_LIMIT, Texts};
use crate::core::error::{Error, Result};
use crate::core::files;
use crate::core::files::Look;
use crate::core::json::{self, Json};

pub const STACKS: &str = "stack.json";
pub const PARENTS: &str = "construct.json";
/// Also ends a chain that a damaged file closes into a loop.
const DEEPEST_MODULE: usize = 100;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Context {
    /// Frames with a NUL between them.
    stacks: HashMap<Box<str>, Arc<str>>,
    parents: HashMap<Box<str>, Arc<str>>,
    #[serde(skip)]
    texts: Texts,
}

impl Context {
    /// Either file may be absent.
    pub fn beside(dump: &Path, problems: &mut Vec<Error>) -> Self {
        let mut context = Self::default();
        let stacks = each_entry(&dump.with_file_name(STACKS), |key, value| match value.items() {
            [Json::Array(calls), frames] => {
                context.set_stack(calls.iter().filter_map(Json::text), frames.items().iter().filter_map(Json::text))
            }
            frames => context.set_stack([key], frames.iter().filter_map(Json::text)),
        });
        let parents = each_entry(&dump.with_file_name(PARENTS), |call, value| {
            if let Some(parent) = value.items().first().unwrap_or(value).text().filter(|parent| !parent.is_empty()) {
                context.parents.insert(call.into(), context.texts.share(parent));
            }
        });
        problems.extend([stacks, parents].into_iter().filter_map(Result::err));
        context
    }

    pub fn set_stack<'a>(&mut self, calls: impl IntoIterator<Item = &'a str>, frames: impl Iterator<Item = &'a str>) {
        let stack = self.texts.share(&frames.collect::<Vec<_>>().join("\0"));
        self.stacks.extend(calls.into_iter().map(|call| (call.into(), stack.clone())));
    }

    pub fn stack(&self, call: &str) -> Vec<&str> {
        let of_forward =
            || self.stacks.get(call.replace(".backward", ".forward").replace(".parameters_grad", ".forward").as_str());
        let frames = self.stacks.get(call).or_else(of_forward).into_iter().flat_map(|stack| stack.split('\0'));
        let is_recorders = |frame: &str| {
            ["core", "pytorch", "mindspore"].iter().any(|part| frame.contains(&format!("/msprobe/{part}/")))
        };
        frames.filter(|frame| !frame.is_empty() && !is_recorders(frame)).collect()
    }

    pub fn modules(&self, call: &str) -> Vec<&str> {
        let parent = |call: &str| self.parents.get(call).map(|parent| &**parent);
        let mut chain: Vec<_> =
            std::iter::successors(parent(call), |inner| parent(inner)).take(DEEPEST_MODULE).collect();
        chain.reverse();
        chain
    }
}

/// One entry at a time, because these files can be as large as the dump.
fn each_entry(path: &Path, mut each: impl FnMut(&str, &Json)) -> Result<()> {
    if !path.is_there() {
        return Ok(());
    }
    let bytes = files::read(path, SIZE_LIMIT)?;
    let text = files::text(&bytes);
    let mut walk = |reader: &mut Jiter<'_>| -> Result<(), JiterError> {
        let mut next = reader.next_object()?.map(str::to_owned);
        while let Some(key) = next {
            let peek = reader.peek()?;
            each(&key, &Json::next(reader, peek, 1)?);
            next = reader.next_key()?.map(str::to_owned);
        }
        Ok(())
    };
    walk(&mut Jiter::new(text.as_bytes())).map_err(|error| json::explain(&error, text.as_bytes()).at(path))
}
