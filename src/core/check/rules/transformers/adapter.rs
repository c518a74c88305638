//! A PEFT adapter against its own config and against its base.

use super::weights::{misshapen, missing};
use crate::core::check::Verdict::{Error, Ok, Unknown, Wrong};
use crate::core::check::facts::Subject;
use crate::core::check::pretrained::Pretrained;
use crate::core::check::rules::tokenizer::embeddings;
use crate::core::check::{Finding, Issue};
use crate::core::json::Json;
use crate::core::weights::{Model, Tensor};

const PREFIX: &str = "base_model.model.";
const DOWN: &str = ".lora_A.weight";
const UP: &str = ".lora_B.weight";
/// A base may be saved with or without the name of its body.
const BODIES: [&str; 2] = ["model.", "transformer."];
/// With any of these, the list of targets does not tell which modules are adapted.
const NARROWING: [&str; 4] = ["layers_to_transform", "exclude_modules", "modules_to_save", "target_parameters"];

pub fn check(subject: &Subject<'_>, pretrained: &Pretrained) -> Vec<Finding> {
    let Some(adapter) = subject.model().filter(|model| model.is_adapter()) else { return Vec::new() };
    let mut findings = Vec::new();
    if adapter.elements() == 0 || is_untrained(subject, adapter) {
        findings.push(Issue::AdapterWithoutEffect.judged(&adapter.path, Wrong, Ok));
    }
    let config = &pretrained.adapter;
    let base = subject.full_weights();
    if config["peft_type"].text() != Some("LORA") || !config["layer_replication"].is_null() {
        if config.is_object() {
            findings.push(Issue::ModelUnverified.judged(&adapter.path, Unknown, Unknown));
        }
        return findings;
    }
    findings.extend(against_config(adapter, config));
    if let Some(base) = base {
        findings.extend(against_base(adapter, pretrained, base));
        findings.extend(resized(adapter, base));
    }
    findings
}

/// Each adapted module's name in the base, with its two matrices, if both are there.
fn pairs(adapter: &Model) -> impl Iterator<Item = (&str, &Tensor, &Tensor)> {
    adapter.tensors.iter().filter_map(|(name, down)| {
        let module = name.strip_suffix(DOWN)?;
        let up = adapter.tensors.get(&format!("{module}{UP}"))?;
        Some((module.strip_prefix(PREFIX).unwrap_or(module), down, up))
    })
}

/// LoRA's second matrices start at zero, and then the adapter changes nothing.
fn is_untrained(subject: &Subject<'_>, adapter: &Model) -> bool {
    subject.statistics(adapter).is_some_and(|statistics| {
        statistics
            .each()
            .all(|(name, _, moments)| name.ends_with(DOWN) || (name.ends_with(UP) && moments.norm() == 0.0))
    })
}

/// Nothing where the targets are a pattern.
fn is_target(config: &Json, module: &str) -> Option<bool> {
    let Json::Array(targets) = &config["target_modules"] else { return None };
    let is_named =
        |target: &str| module.strip_suffix(target).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    Some(targets.iter().filter_map(Json::text).any(is_named))
}

fn against_config(adapter: &Model, config: &Json) -> Vec<Finding> {
    let partner = |name: &String| match name.strip_suffix(DOWN) {
        Some(module) => Some(format!("{module}{UP}")),
        None => Some(format!("{}{DOWN}", name.strip_suffix(UP)?)),
    };
    let partners: Vec<_> = adapter.tensors.keys().filter_map(partner).collect();
    let mut findings: Vec<_> = missing(adapter, partners.iter()).into_iter().collect();
    if !config["target_parameters"].items().is_empty() {
        return findings;
    }
    if let Some(rank) = config["r"].count()
        && config["rank_pattern"].entries().is_empty()
        && let Some((module, down, _)) = pairs(adapter).find(|(_, down, _)| down.shape.first() != Some(&rank))
    {
        let expected: Vec<_> = [rank].into_iter().chain(down.shape.iter().skip(1).copied()).collect();
        findings.push(misshapen(adapter, &format!("{PREFIX}{module}{DOWN}"), &down.shape, &expected));
    }
    if let Some((module, ..)) = pairs(adapter).find(|(module, ..)| is_target(config, module) == Some(false)) {
        findings.push(Issue::TensorLeftOut { tensor: format!("{PREFIX}{module}{DOWN}") }.judged(
            &adapter.path,
            Wrong,
            Wrong,
        ));
    }
    findings
}

fn against_base(adapter: &Model, pretrained: &Pretrained, base: &Model) -> Option<Finding> {
    let foreign = |module: &str| Issue::AdapterOfOtherBase { module: module.to_owned() };
    let mut adapted = Vec::new();
    for (module, down, up) in pairs(adapter) {
        let bare = BODIES.iter().filter_map(|body| module.strip_prefix(body)).map(str::to_owned);
        let clothed = BODIES.iter().map(|body| format!("{body}{module}"));
        let mut names = [module.to_owned()].into_iter().chain(bare).chain(clothed);
        let Some((name, weight)) = names.find_map(|name| base.tensors.get_key_value(&format!("{name}.weight"))) else {
            // A head, such as a tied `lm_head` or a new `score`, need not be in the base's file.
            if !module.contains('.') {
                continue;
            }
            // The loader renames the tensors of other families.
            return Some(match pretrained.decoder {
                Some(_) => foreign(module).judged(&adapter.path, Wrong, Wrong),
                None => Issue::ModelUnverified.judged(&adapter.path, Unknown, Unknown),
            });
        };
        adapted.push(name);
        // GPT-2 stores its matrices the other way round, and a quantized one has any shape.
        if let ([_, inputs], [outputs, _], [rows, columns]) = (&down.shape[..], &up.shape[..], &weight.shape[..])
            && pretrained.config["quantization_config"].is_null()
            && ![(outputs, inputs), (inputs, outputs)].contains(&(rows, columns))
        {
            return Some(foreign(module).judged(&adapter.path, Error, Error));
        }
    }
    let config = &pretrained.adapter;
    if NARROWING.iter().any(|key| !config[key].is_null()) || adapted.is_empty() {
        return None;
    }
    let mut matrices = pretrained.decoder.as_ref()?.shapes.iter().filter(|(name, shape)| {
        shape.len() == 2 && name.split('.').any(|part| part.parse::<u64>().is_ok()) && !adapted.contains(name)
    });
    let bare = matrices
        .find_map(|(name, _)| name.strip_suffix(".weight").filter(|module| is_target(config, module) == Some(true)))?;
    Some(foreign(bare).judged(&adapter.path, Wrong, Wrong))
}

/// An adapter that was trained with added tokens brings its own embedding.
fn resized(adapter: &Model, base: &Model) -> Option<Finding> {
    let most_rows = |model: &Model| embeddings(model).iter().map(|embedding| embedding.rows).max();
    let rows = most_rows(adapter)?;
    let base_rows = most_rows(base)?;
    (rows != base_rows).then(|| Issue::AdapterResizes { rows, base_rows }.warning(&adapter.path))
}
