//! A joint that never moved has no spread, and normalizing then multiplies any movement by 1e8.

use crate::core::check::facts::Subject;
use crate::core::check::scaling::Use;
use crate::core::check::{Finding, Issue};

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for scaling in subject.scalings() {
        if scaling.used_for == Use::Output || scaling.kind == "VISUAL" {
            continue;
        }
        let Some(spreads) = scaling.spreads() else { continue };
        let in_dataset = subject.dataset_feature_for(&scaling.feature);
        // Beyond the dataset's width there is only padding.
        let width = in_dataset.and_then(|feature| feature.shape.last()).map_or(usize::MAX, |&width| width as usize);
        let mut joints = Vec::new();
        let mut first_value = None;
        for (at, spread) in spreads.iter().enumerate().take(width).filter(|(_, spread)| spread.is_none()) {
            let name = in_dataset.and_then(|feature| feature.names.get(at));
            joints.push(name.cloned().unwrap_or_else(|| format!("{}[{at}]", scaling.feature)));
            first_value.get_or_insert(spread.around);
        }
        if let Some(value) = first_value {
            let issue = Issue::ConstantJoint { feature: scaling.feature.clone(), joint: joints.join(", "), value };
            findings.push(issue.warning(&scaling.file));
        }
    }
    findings
}
