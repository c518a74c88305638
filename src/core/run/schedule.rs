//! The learning rate that a config plans for each step.

use std::f64::consts::PI;

use crate::core::json::Json;

pub struct Schedule {
    pub steps: u64,
    rate: f64,
    factor: Box<dyn Fn(f64) -> f64>,
}

impl Schedule {
    /// Nothing for a scheduler whose rule is not known here.
    pub fn of(config: &Json) -> Option<Self> {
        let scheduler = &config["scheduler"];
        let steps = config["steps"].count()?;
        let rate = config.at("optimizer.lr").real()?;
        let total = steps as f64;
        let warmup = scheduler["num_warmup_steps"].real().unwrap_or(0.0);
        let warmed = move |after: fn(f64) -> f64| {
            move |step: f64| {
                if step < warmup { step / warmup } else { after((step - warmup) / (total - warmup).max(1.0)) }
            }
        };
        let factor: Box<dyn Fn(f64) -> f64> = match (scheduler["type"].text(), scheduler["name"].text()) {
            // A hand-written config leaves the scheduler to the policy's preset.
            (None, _) if config.get("scheduler").is_some() => Box::new(|_| 1.0),
            (Some("cosine_annealing_with_warmup"), _) | (Some("diffuser"), Some("cosine")) => {
                Box::new(warmed(|done| (1.0 + (PI * done).cos()) / 2.0))
            }
            (Some("constant_with_warmup"), _) | (Some("diffuser"), Some("constant_with_warmup")) => {
                Box::new(warmed(|_| 1.0))
            }
            (Some("diffuser"), Some("linear")) => Box::new(warmed(|done| 1.0 - done)),
            (Some("cosine_decay_with_warmup"), _) => {
                let decay = scheduler["num_decay_steps"].real()?;
                let floor = scheduler["decay_lr"].real()? / scheduler["peak_lr"].real()?;
                // From 0.4, which brought `rename_map`, a schedule longer than the run is squeezed into it.
                let (warmup, decay) = if total < decay && config.get("rename_map").is_some() {
                    ((warmup * total / decay).floor(), total)
                } else {
                    (warmup, decay)
                };
                Box::new(move |step| {
                    if step < warmup {
                        1.0 - (1.0 - 1.0 / (warmup + 1.0)) * (1.0 - step / warmup)
                    } else {
                        floor + (1.0 - floor) * (1.0 + (PI * step.min(decay) / decay).cos()) / 2.0
                    }
                })
            }
            _ => return None,
        };
        Some(Self { steps, rate, factor })
    }

    pub fn at(&self, step: u64) -> f64 {
        self.rate * (self.factor)(step as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_cosine_decay_is_squeezed_into_the_run_from_0_4_on() {
        let rates = |version: &str| {
            let scheduler = r#"{"type": "cosine_decay_with_warmup", "num_warmup_steps": 100, "num_decay_steps": 2000, "peak_lr": 1, "decay_lr": 0.1}"#;
            let config = Json::parse(&format!(
                r#"{{{version} "steps": 1000, "optimizer": {{"lr": 2}}, "scheduler": {scheduler}}}"#
            ))
            .unwrap();
            [0, 500, 1000].map(|step| (Schedule::of(&config).unwrap().at(step) * 1000.0).round())
        };
        assert_eq!(rates(r#""rename_map": {},"#), [39.0, 1100.0, 200.0]);
        assert_eq!(rates(""), [20.0, 1736.0, 1100.0]);
    }
}
