//! Which tokenizer, template and limit a policy has.

use std::path::{Path, PathBuf};

use crate::core::error::{Cause, Result};
use crate::core::files::Look;
use crate::core::json::Json;
use crate::core::places::Places;
use crate::core::release::Release;
use crate::core::run::{POLICY_CONFIG, PREPROCESSOR, Run};
use crate::core::{files, hub, tokenizer};

#[derive(Clone, Copy, Debug, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
enum Template {
    Plain,
    /// The task, ending in a newline.
    Line,
    /// `Task: …, State: …;` and then this.
    WithState(Ending),
    /// `Task: …;` and then this.
    WithoutState(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
enum Ending {
    Action,
    Newline,
}

impl Ending {
    fn text(self) -> &'static str {
        match self {
            Self::Action => "\nAction: ",
            Self::Newline => "\n",
        }
    }
}

const PALIGEMMA: &str = "google/paligemma-3b-pt-224";

/// By type: the key that names the tokenizer, its default, the default limit, and the template.
const POLICIES: [(&str, &str, &str, u64, Template); 6] = [
    ("smolvla", "vlm_model_name", "HuggingFaceTB/SmolVLM2-500M-Video-Instruct", 48, Template::Line),
    ("pi0", "text_tokenizer_name", PALIGEMMA, 48, Template::Line),
    ("pi05", "text_tokenizer_name", PALIGEMMA, 200, Template::WithState(Ending::Action)),
    ("pi0_fast", "text_tokenizer_name", PALIGEMMA, 200, Template::WithState(Ending::Newline)),
    ("xvla", "tokenizer_name", "facebook/bart-large", 64, Template::Plain),
    ("multi_task_dit", "text_encoder_name", "openai/clip-vit-base-patch16", 77, Template::Plain),
];

/// By how the name of a preprocessor's step ends.
const STEPS: [(&str, Template); 3] = [
    ("new_line_processor", Template::Line),
    ("pi05_prepare_state_tokenizer_processor_step", Template::WithState(Ending::Action)),
    ("pi0_fast_prepare_state_tokenizer_processor_step", Template::WithState(Ending::Newline)),
];

const IGNORING_TEXT: [&str; 7] = ["act", "diffusion", "vqbet", "tdmpc", "sac", "gaussian_actor", "reward_classifier"];
/// The bin of the zeros that pad a state.
const PADDING_BIN: i32 = 128;
/// No robot has more; a config that says so is damaged.
const WIDEST_STATE: u64 = 4096;

/// What a policy does with the text of a task.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub enum TextUse {
    Tokenized(Recipe),
    /// By a policy of this type.
    Ignored(String),
    /// A policy of this type prepares text in its own code.
    Opaque(String),
}

#[derive(Clone, Debug, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Recipe {
    /// A repository on the Hub, or a path.
    pub tokenizer: String,
    /// The folder that holds it: in the checkpoint, or else in the Hub cache.
    pub found: Option<PathBuf>,
    pub max_length: usize,
    pub truncates: bool,
    template: Template,
    state_width: u64,
    padded_width: u64,
}

pub fn ignores_text(policy: &str) -> bool {
    IGNORING_TEXT.contains(&policy)
}

impl TextUse {
    /// Of the selected checkpoint, or else the newest that has a preprocessor.
    pub fn of(run: &Run, selected: Option<&Path>, places: &Places) -> Result<Self> {
        let candidates = run.checkpoints.iter().filter(|saved| selected.is_none_or(|path| saved.path == path));
        let best = candidates
            .max_by_key(|saved| (saved.weights_are_usable(), saved.model_folder.join(PREPROCESSOR).is_there()));
        let folder = best.map_or(&run.path, |saved| &saved.model_folder);
        let optional =
            |name| Some(folder.join(name)).filter(|path| path.is_there()).map(|path| Json::read(&path)).transpose();
        let pipeline = optional(PREPROCESSOR)?;
        let train = run.config(selected).map_or(&Json::Null, |config| config.json());
        let own = optional(POLICY_CONFIG).ok().flatten().filter(|policy| policy["type"].text().is_some());
        let policy = own.as_ref().unwrap_or(&train["policy"]);
        let recipe = Recipe::new(pipeline.as_ref(), policy, Release::of(train));
        match (recipe, policy["type"].text()) {
            (Some(recipe), _) => Ok(Self::Tokenized(recipe.located(folder, places))),
            (None, Some(kind)) if ignores_text(kind) => Ok(Self::Ignored(kind.to_owned())),
            (None, Some(kind)) => Ok(Self::Opaque(kind.to_owned())),
            (None, None) => Err(Cause::NoPolicyConfig.at(folder)),
        }
    }
}

impl Recipe {
    fn new(pipeline: Option<&Json>, policy: &Json, release: Option<Release>) -> Option<Self> {
        let steps = pipeline.map_or(&[][..], |pipeline| pipeline["steps"].items());
        let step = |ending: &str| {
            steps.iter().find(|step| step["registry_name"].text().is_some_and(|name| name.ends_with(ending)))
        };
        let known = POLICIES.into_iter().find(|(kind, ..)| policy["type"].text() == Some(kind));
        let tokenizing = steps.iter().find(|step| step["registry_name"].text() == Some("tokenizer_processor"));
        let settings = tokenizing.map_or(&Json::Null, |step| &step["config"]);
        let preparing = STEPS.into_iter().find_map(|(ending, template)| Some((&step(ending)?["config"], template)));
        let (preparation, template) = match (preparing, known) {
            (Some(found), _) => found,
            // Some versions save the step that adds the newline by its class, not its name.
            (None, Some((.., template))) => (&Json::Null, template),
            (None, None) => (&Json::Null, Template::Plain),
        };
        let includes_state =
            preparation["include_state_in_prompt"].flag().or(policy["use_proprioceptive_memory"].flag().map(|on| !on));
        let most = preparation["max_state_dim"].count().or(policy["max_state_dim"].count()).unwrap_or(32);
        let state = policy["input_features"]["observation.state"]["shape"].items().last().and_then(Json::count);
        let from_policy = known.map(|(_, key, default, ..)| policy[key].text().unwrap_or(default));
        let limit = settings["max_length"].count().or(policy["tokenizer_max_length"].count());
        Some(Self {
            tokenizer: settings["tokenizer_name"].text().or(from_policy)?.to_owned(),
            found: None,
            max_length: limit.or(known.map(|(.., limit, _)| limit))? as usize,
            truncates: settings["truncation"].flag().unwrap_or(release != Some(Release::V0_3_3)),
            template: match template {
                Template::WithState(end) if includes_state == Some(false) => Template::WithoutState(end),
                other => other,
            },
            state_width: state.unwrap_or(most).min(WIDEST_STATE),
            padded_width: if release.is_some_and(|release| release <= Release::V0_4_4) {
                most.min(WIDEST_STATE)
            } else {
                0
            },
        })
    }

    fn located(self, model_folder: &Path, places: &Places) -> Self {
        let folders = [
            Some(model_folder.join(files::typed_path(&self.tokenizer))),
            hub::cached(&places.hub_cache, "models", &self.tokenizer),
        ];
        Self { found: folders.into_iter().flatten().find(|folder| tokenizer::file_in(folder).is_some()), ..self }
    }

    /// The dataset knows the robot's state better than a pretrained policy's config does.
    pub fn for_state_of(self, width: Option<u64>) -> Self {
        Self { state_width: width.map_or(self.state_width, |width| width.min(WIDEST_STATE)), ..self }
    }

    pub fn has_state(&self) -> bool {
        matches!(self.template, Template::WithState(_))
    }

    /// What is tokenized, if every value of the state falls into `bin`.
    pub(super) fn text(&self, task: &str, bin: i32) -> String {
        let cleaned = || task.trim().replace(['_', '\n'], " ");
        match self.template {
            Template::Line if !task.ends_with('\n') => format!("{task}\n"),
            Template::Plain | Template::Line => task.to_owned(),
            Template::WithoutState(end) => format!("Task: {};{}", cleaned(), end.text()),
            Template::WithState(end) => {
                let value = |at| if at < self.state_width { bin } else { PADDING_BIN }.to_string();
                let state: Vec<_> = (0..self.state_width.max(self.padded_width)).map(value).collect();
                format!("Task: {}, State: {};{}", cleaned(), state.join(" "), end.text())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(policy: &str, release: Release) -> String {
        let recipe = Recipe::new(None, &Json::parse(policy).unwrap(), Some(release)).unwrap();
        recipe.for_state_of(Some(2)).text(" stack_the\ncubes ", -1)
    }

    #[test]
    fn each_policy_has_its_template() {
        assert_eq!(text(r#"{"type": "pi0"}"#, Release::V0_7_1), " stack_the\ncubes \n");
        assert_eq!(text(r#"{"type": "pi0_fast"}"#, Release::V0_7_1), "Task: stack the cubes, State: -1 -1;\n");
        assert_eq!(
            text(r#"{"type": "pi05", "max_state_dim": 3}"#, Release::V0_4_4),
            "Task: stack the cubes, State: -1 -1 128;\nAction: "
        );
        assert_eq!(
            text(r#"{"type": "pi05", "use_proprioceptive_memory": true}"#, Release::V0_7_1),
            "Task: stack the cubes;\nAction: "
        );
    }
}
