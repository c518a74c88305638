//! How a file's tensors differ from the model that they are loaded into.

use super::{Blueprint, Shapes, serves_inference};

/// What PyTorch's and PEFT's wrappers put into the names of the tensors that they wrap.
const WRAPPERS: [&str; 6] = [
    "_orig_mod.",
    "_fsdp_wrapped_module.",
    "_checkpoint_wrapped_module.",
    "module.",
    "base_model.model.",
    "base_layer.",
];

#[derive(Debug, Default, PartialEq)]
pub struct Fit {
    pub missing: Vec<String>,
    pub misshapen: Vec<Misshapen>,
    /// Tensors of the trained model that this one is built without, so that it computes something else.
    pub left_out: Vec<String>,
    /// Tensors that belong to no model of this policy.
    pub extra: Vec<String>,
    /// A missing tensor, and the name that the file has it under.
    pub misnamed: Option<(String, String)>,
    /// Whether the file and the model have not one name in common.
    pub is_foreign: bool,
}

#[derive(Debug, PartialEq)]
pub struct Misshapen {
    pub tensor: String,
    pub shape: Vec<u64>,
    pub expected: Vec<u64>,
}

impl Fit {
    pub fn of(model: &Blueprint, stored: &Shapes) -> Self {
        let mut fit = Self::default();
        for (name, part) in &model.parts {
            match stored.get(name) {
                None if !part.is_optional => fit.missing.push(name.clone()),
                Some(shape) if *shape != part.shape => {
                    let expected = part.shape.clone();
                    fit.misshapen.push(Misshapen { tensor: name.clone(), shape: shape.clone(), expected });
                }
                _ => {}
            }
        }
        for name in stored.keys().filter(|name| !model.parts.contains_key(*name) && serves_inference(name)) {
            if model.switched.iter().any(|piece| name.contains(piece)) || is_in_further_layer(model, stored, name) {
                fit.left_out.push(name.clone());
            } else {
                fit.extra.push(name.clone());
            }
        }
        fit.misnamed = fit.missing.first().and_then(|missing| {
            let bare = unwrapped(missing);
            let mut strangers = stored.keys().filter(|name| !model.parts.contains_key(*name));
            let found = strangers
                .find(|name| unwrapped(name) == bare || is_nested(name, missing) || is_nested(missing, name))?;
            Some((missing.clone(), found.clone()))
        });
        fit.is_foreign = fit.misnamed.is_none() && !stored.keys().any(|name| model.parts.contains_key(name));
        fit
    }

    /// Whether the model is the one that was saved.
    pub fn is_sound(&self) -> bool {
        self.missing.is_empty() && self.misshapen.is_empty() && self.left_out.is_empty()
    }
}

/// Whether `outer` is `inner` under a further module.
fn is_nested(outer: &str, inner: &str) -> bool {
    inner.contains('.') && outer.strip_suffix(inner).is_some_and(|start| start.ends_with('.'))
}

fn unwrapped(name: &str) -> String {
    WRAPPERS.iter().fold(name.to_owned(), |name, wrapper| name.replace(wrapper, ""))
}

/// Whether `name` lies in a numbered layer past the model's last, of which the file has every tensor.
fn is_in_further_layer(model: &Blueprint, stored: &Shapes, name: &str) -> bool {
    let segments: Vec<_> = name.split('.').collect();
    for (at, segment) in segments.iter().enumerate() {
        let Some(before) = segment.parse::<u64>().ok().and_then(|index| index.checked_sub(1)) else { continue };
        let list = segments[..at].join(".");
        let own = format!("{list}.{segment}.");
        let previous = format!("{list}.{before}.");
        let under = |prefix: &str| -> Vec<&str> {
            model.parts.range(prefix.to_owned()..).map_while(|(name, _)| name.strip_prefix(prefix)).collect()
        };
        let inner = under(&previous);
        let is_whole = inner.iter().all(|inner| stored.contains_key(&format!("{own}{inner}")));
        if !inner.is_empty() && is_whole && under(&own).is_empty() {
            return true;
        }
    }
    false
}
