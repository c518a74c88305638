//! A policy's config, read as LeRobot's parser reads it.

use crate::core::json::Json;

/// No real model comes near these, and below them no product of sizes overflows.
const LARGEST_SIZE: u64 = 1 << 20;
pub const MOST_REPEATS: u64 = 256;

#[derive(Clone, Copy)]
pub struct Settings<'a>(pub &'a Json);

impl<'a> Settings<'a> {
    pub fn text(self, key: &str) -> Option<&'a str> {
        self.0[key].text()
    }

    pub fn real(self, key: &str) -> Option<f64> {
        number(&self.0[key])
    }

    pub fn size(self, key: &str) -> Option<u64> {
        size(&self.0[key])
    }

    pub fn sizes(self, key: &str) -> Option<Vec<u64>> {
        sizes(&self.0[key])
    }

    /// A number of layers. One below zero builds none.
    pub fn layers(self, key: &str) -> Option<u64> {
        Some(self.real(key)? as u64).filter(|&layers| layers <= MOST_REPEATS)
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        let value = &self.0[key];
        let spelled = || value.text()?.to_lowercase().parse().ok();
        value.flag().or_else(spelled).or_else(|| Some(value.real()? != 0.0))
    }

    /// For a setting that the older releases lack.
    pub fn is_on(self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    pub fn action_width(self) -> Option<u64> {
        width(&self.0["output_features"]["action"])
    }

    pub fn state_width(self) -> Option<u64> {
        let state = &self.0["input_features"]["observation.state"];
        if state["type"].text() == Some("STATE") { width(state) } else { None }
    }

    pub fn environment_width(self) -> Option<u64> {
        width(self.inputs("ENV").first()?)
    }

    /// The shape of each camera's image.
    pub fn cameras(self) -> Option<Vec<Vec<u64>>> {
        let cameras = self.inputs("VISUAL");
        if cameras.len() as u64 > MOST_REPEATS {
            return None;
        }
        cameras.into_iter().map(|camera| sizes(&camera["shape"])).collect()
    }

    fn inputs(self, kind: &str) -> Vec<&'a Json> {
        let features = self.0["input_features"].entries().iter().map(|(_, feature)| feature);
        features.filter(|feature| feature["type"].text() == Some(kind)).collect()
    }
}

fn number(value: &Json) -> Option<f64> {
    value.real().or_else(|| value.text()?.trim().parse().ok())
}

fn size(value: &Json) -> Option<u64> {
    number(value).filter(|size| (0.0..=LARGEST_SIZE as f64).contains(size)).map(|size| size as u64)
}

fn sizes(list: &Json) -> Option<Vec<u64>> {
    if !(1..=MOST_REPEATS).contains(&(list.items().len() as u64)) {
        return None;
    }
    list.items().iter().map(size).collect()
}

fn width(feature: &Json) -> Option<u64> {
    size(feature["shape"].items().first()?)
}
