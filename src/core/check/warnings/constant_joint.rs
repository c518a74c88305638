//! A joint that never moved has no deviation, and mean/std then multiplies any movement by 1e8.

use crate::core::check::facts::Subject;
use crate::core::check::scaling::Use;
use crate::core::check::{Finding, Issue};

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for scaling in
        subject.scalings().iter().filter(|scaling| scaling.used_for != Use::Output && scaling.kind != "VISUAL")
    {
        let [("mean", Some(means)), (_, Some(deviations))] = &scaling.statistics else { continue };
        let fed = subject.fed(&scaling.feature);
        // Beyond the dataset's width there is only padding.
        let width = fed.and_then(|feature| feature.shape.last()).map_or(usize::MAX, |&width| width as usize);
        let constant = means
            .iter()
            .zip(deviations)
            .enumerate()
            .take(width)
            .filter(|(_, (mean, deviation))| deviation.abs() <= 1e-6 * mean.abs().max(1e-2));
        let named: Vec<_> = constant
            .map(|(at, (mean, _))| {
                (
                    fed.and_then(|feature| feature.names.get(at))
                        .cloned()
                        .unwrap_or_else(|| format!("{}[{at}]", scaling.feature)),
                    *mean,
                )
            })
            .collect();
        if let Some(&(_, value)) = named.first() {
            let joint = named.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
            findings
                .push(Issue::ConstantJoint { feature: scaling.feature.clone(), joint, value }.warning(&scaling.file));
        }
    }
    findings
}
