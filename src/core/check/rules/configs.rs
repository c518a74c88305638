//! `config.json` and the policy in `train_config.json` are written alike. Where they differ, one was edited.

use crate::core::check::facts::{Facts, Subject, features, shape_of};
use crate::core::check::{Finding, Issue, Verdict};
use crate::core::error::Cause;
use crate::core::json::Json;
use crate::core::run::diff::same;
use crate::core::run::{POLICY_CONFIG, TRAIN_CONFIG};

/// Keys that size a tensor, so that the weights no longer load. ACT's default follows where the key may be left out.
const SIZES: [(&str, Option<&str>); 20] = [
    ("type", None),
    ("chunk_size", Some("100")),
    ("dim_model", Some("512")),
    ("dim_feedforward", Some("3200")),
    ("latent_dim", Some("32")),
    ("n_obs_steps", None),
    ("vision_backbone", None),
    ("down_dims", None),
    ("kernel_size", None),
    ("diffusion_step_embed_dim", None),
    ("spatial_softmax_num_keypoints", None),
    ("use_film_scale_modulation", None),
    ("max_state_dim", None),
    ("max_action_dim", None),
    ("expert_width_multiplier", None),
    ("paligemma_variant", None),
    ("action_expert_variant", None),
    ("hidden_dim", None),
    ("vqvae_n_embed", None),
    ("vqvae_embedding_dim", None),
];
/// Keys with which the weights load and compute something else.
const STRUCTURE: [(&str, Option<&str>); 16] = [
    ("n_heads", Some("8")),
    ("n_encoder_layers", Some("4")),
    ("n_decoder_layers", Some("1")),
    ("pre_norm", Some("false")),
    ("feedforward_activation", Some("\"relu\"")),
    ("replace_final_stride_with_dilation", None),
    ("n_groups", None),
    ("use_group_norm", None),
    ("use_separate_rgb_encoder_per_camera", None),
    ("prediction_type", None),
    ("num_train_timesteps", None),
    ("beta_schedule", None),
    ("num_vlm_layers", None),
    ("num_expert_layers", None),
    ("attention_mode", None),
    ("adapt_to_pi_aloha", None),
];
const LENGTHS: [&str; 4] = ["n_action_steps", "n_obs_steps", "chunk_size", "horizon"];
/// Keys of every policy that later versions added. A config that gained one was saved again by such a version.
const LATER_KEYS: [&str; 4] = ["pretrained_path", "use_peft", "pretrained_revision", "dtype"];

/// One of the two files.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Policy,
    Train,
}

impl Source {
    fn of<'a>(self, facts: &'a Facts<'_>) -> &'a Json {
        if self == Self::Policy { facts.policy() } else { &facts.train["policy"] }
    }

    fn other(self) -> Self {
        if self == Self::Policy { Self::Train } else { Self::Policy }
    }

    fn key(self, key: &str) -> String {
        if self == Self::Policy { key.to_owned() } else { format!("policy.{key}") }
    }

    fn finding(self, subject: &Subject<'_>, issue: Issue, verdict: Verdict) -> Finding {
        let file = subject.in_model(if self == Self::Policy { POLICY_CONFIG } else { TRAIN_CONFIG });
        issue.judged(
            file,
            verdict.when(self == Self::Policy),
            verdict.when(self == Self::Train && subject.checkpoint.resumable),
        )
    }
}

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = changed_values(subject);
    for source in [Source::Policy, Source::Train] {
        let issues = malformed(subject, source)
            .into_iter()
            .chain(unknown_keys(subject, source))
            .chain(no_longer_numbers(subject, source));
        findings.extend(issues.map(|issue| source.finding(subject, issue, Verdict::Error)));
    }
    findings
}

fn malformed(subject: &Subject<'_>, source: Source) -> Option<Issue> {
    let (policy, is_reward_model) = (source.of(subject), subject.train["reward_model"].is_object());
    let is_read = match source {
        Source::Policy => !subject.checkpoint.gaps.iter().any(|gap| {
            gap.file.ends_with(POLICY_CONFIG)
                && subject.checkpoint.path.join(&gap.file) == subject.in_model(POLICY_CONFIG)
        }),
        Source::Train => {
            subject.checkpoint.config.as_ref().is_some_and(|config| config.content.is_ok()) && !is_reward_model
        }
    };
    if is_read && policy["type"].text().is_none() {
        let cause = Cause::MissingKey { key: source.key("type") };
        return Some(if source == Source::Policy {
            Issue::PolicyConfigUnusable { cause }
        } else {
            Issue::TrainConfigUnusable { cause }
        });
    }
    let (steps, chunk) = (policy["n_action_steps"].count()?, policy["chunk_size"].count()?);
    let is_ensembled = !policy["temporal_ensemble_coeff"].is_null();
    (steps > chunk)
        .then_some(Issue::ActionStepsBeyondChunk { steps, chunk })
        .or((is_ensembled && steps > 1).then_some(Issue::EnsembleNeedsOneStep { steps }))
}

/// LeRobot reads a number from a text, but not from any text; and a length is at least 1.
fn no_longer_numbers(subject: &Subject<'_>, source: Source) -> Vec<Issue> {
    let issue = |(key, value): &(String, Json)| {
        let expected = source.other().of(subject).get(key).filter(|other| other.real().is_some())?;
        let is_word = value.text().is_some_and(|text| text.trim().parse::<f64>().is_err());
        let is_no_length =
            LENGTHS.contains(&key.as_str()) && value.text().is_none() && value.real().is_none_or(|length| length < 1.0);
        (is_word || is_no_length).then(|| Issue::ConfigChanged {
            key: source.key(key),
            value: value.to_string(),
            expected: expected.to_string(),
        })
    };
    source.of(subject).entries().iter().filter_map(issue).collect()
}

fn unknown_keys(subject: &Subject<'_>, source: Source) -> Vec<Issue> {
    let strangers = |own: &Json, references: Vec<&Json>| -> Vec<String> {
        let is_known =
            |key: &str| references.is_empty() || references.iter().any(|reference| reference.get(key).is_some());
        own.entries().iter().map(|(key, _)| key).filter(|key| !is_known(key)).cloned().collect()
    };
    let others = subject.twins().chain([subject.own]).map(|facts| source.other().of(facts));
    let mut keys =
        strangers(source.of(subject), others.filter(|other| other.get("input_features").is_some()).collect());
    if keys.iter().any(|key| LATER_KEYS.contains(&key.as_str())) {
        keys.clear();
    }
    let mut keys: Vec<_> = keys.iter().map(|key| source.key(key)).collect();
    if source == Source::Train {
        let alike = subject.twins().filter(|twin| twin.release().is_some() && twin.release() == subject.release());
        // One twin alone may be the one that lost the key.
        keys.extend(
            Some(alike.map(|twin| twin.train).collect::<Vec<_>>())
                .filter(|twins| twins.len() > 1)
                .into_iter()
                .flat_map(|twins| strangers(subject.train, twins)),
        );
    }
    keys.into_iter().map(|key| Issue::ConfigUnknownKey { key }).collect()
}

/// Each value that the weights depend on, with what a change of it does.
fn decisive(policy: &Json) -> Vec<(String, Json, Verdict)> {
    let is_act = policy["type"].text() == Some("act");
    let tables = SIZES.map(|row| (row, Verdict::Error)).into_iter().chain(STRUCTURE.map(|row| (row, Verdict::Wrong)));
    let value = |((key, default), verdict): ((&str, Option<&str>), Verdict)| {
        let value = policy.get(key).cloned().or_else(|| Json::parse(default.filter(|_| is_act)?).ok())?;
        // Only ACT has a tensor as long as its chunk.
        (is_act || key != "chunk_size").then(|| (key.to_owned(), value, verdict))
    };
    let mut values: Vec<_> = tables.filter_map(value).collect();
    let is_camera = |feature: &Json| feature["type"].text() == Some("VISUAL");
    if policy.get("max_state_dim").is_none() && policy["input_features"].is_object() {
        let mut widths: Vec<_> = features(policy)
            .filter(|(_, feature)| !is_camera(feature))
            .map(|(name, feature)| format!("{name} {:?}", shape_of(feature)))
            .collect();
        widths.sort();
        values.push(("input_features, output_features".into(), Json::Text(widths.join(", ")), Verdict::Error));
    }
    let cameras = features(policy).filter(|(name, feature)| is_camera(feature) && !name.contains("empty_camera"));
    let cameras = cameras.map(|(name, _)| Json::Text(name.clone())).collect();
    values.extend(
        policy["input_features"].is_object().then(|| ("input_features".into(), Json::Array(cameras), Verdict::Wrong)),
    );
    values
}

fn changed_values(subject: &Subject<'_>) -> Vec<Finding> {
    let value_in =
        |policy: &Json, key: &str| decisive(policy).into_iter().find(|(own, ..)| own == key).map(|(_, value, _)| value);
    let mut findings = Vec::new();
    for source in [Source::Policy, Source::Train] {
        for (key, value, verdict) in decisive(source.of(subject)) {
            let voters = subject
                .twins()
                .flat_map(|twin| [Source::Policy.of(twin), Source::Train.of(twin)])
                .chain([source.other().of(subject)]);
            let votes: Vec<_> = voters.filter_map(|policy| value_in(policy, &key)).collect();
            let against: Vec<_> = votes.iter().filter(|vote| !same(vote, &value)).collect();
            // With no twin to ask, `config.json` is the likelier to have been edited.
            let is_outvoted = 2 * against.len() > votes.len() + 1 || (source == Source::Policy && votes.len() == 1);
            if let Some(expected) = against.first().filter(|_| is_outvoted) {
                let lacks_camera =
                    value.items().iter().any(|camera| !expected.items().contains(camera)) && key == "input_features";
                let issue = Issue::ConfigChanged {
                    key: source.key(&key),
                    value: value.to_string(),
                    expected: expected.to_string(),
                };
                findings.push(source.finding(subject, issue, if lacks_camera { Verdict::Error } else { verdict }));
            }
        }
    }
    findings
}
