//! What each policy's loader does with a file's names, and with a file that does not fit.

use super::{Shapes, pi};
use crate::core::json::Json;
use crate::core::release::Release;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strictness {
    /// Missing tensors stay random and extra ones are ignored; another shape or an unreadable file raises.
    Lenient,
    /// Every difference raises.
    Strict,
    /// Every exception is caught, and the policy runs on whatever was loaded.
    Silent,
}

pub struct Loader {
    policy_type: String,
    pub strictness: Strictness,
}

impl Loader {
    pub fn of(policy: &Json, release: Option<Release>) -> Self {
        let policy_type = policy["type"].text().unwrap_or_default();
        let release = release.unwrap_or(Release::V0_7_1);
        let strictness = match policy_type {
            "pi0" | "pi05" | "pi0_fast" if release >= Release::V0_4_0 => Strictness::Silent,
            "smolvla" if release < Release::V0_4_0 => Strictness::Strict,
            "groot" if release >= Release::V0_4_4 => Strictness::Strict,
            "dm05" | "molmoact2" if release >= Release::V0_7_0 => Strictness::Strict,
            "xvla" => Strictness::Strict,
            _ => Strictness::Lenient,
        };
        Self { policy_type: policy_type.to_owned(), strictness }
    }

    /// The model's name for a tensor of the file.
    pub fn name(&self, stored: &str) -> String {
        let name = match (self.policy_type.as_str(), self.strictness) {
            ("smolvla", Strictness::Strict) => stored.replace("model._orig_mod.", "model."),
            (_, Strictness::Silent) if !stored.starts_with("model.") => self.name_from_openpi(stored),
            _ => stored.to_owned(),
        };
        // Transformers dropped this level, and LeRobot takes both spellings since.
        name.replace("vision_tower.vision_model.", "vision_tower.")
    }

    fn name_from_openpi(&self, stored: &str) -> String {
        match self.policy_type.as_str() {
            "pi0" if stored.starts_with("time_mlp_") => format!("model.action_{stored}"),
            "pi05" if stored.starts_with("action_time_mlp_") => stored.replacen("action_", "model.", 1),
            _ => format!("model.{stored}"),
        }
    }

    /// A file's tensors as the model gets them.
    pub fn shapes<'a>(&self, stored: impl Iterator<Item = (&'a String, &'a Vec<u64>)>) -> Shapes {
        let mut shapes: Shapes = stored.map(|(name, shape)| (self.name(name), shape.clone())).collect();
        if let Some(head) = shapes.get(pi::HEAD).cloned() {
            shapes.entry(pi::EMBEDDING.to_owned()).or_insert(head);
        }
        shapes
    }
}
