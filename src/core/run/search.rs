//! What a user types to find runs: words, and conditions on parameters such as `batch_size=8` or `lr<1e-4`.

use crate::core::json::Json;

/// A run matches if it meets every term.
#[derive(Debug, Default, PartialEq)]
pub struct Search {
    words: Vec<String>,
    conditions: Vec<Condition>,
}

#[derive(Debug, PartialEq)]
struct Condition {
    /// A whole key, or its last parts.
    key: String,
    relation: Relation,
    value: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// Longer signs come first, so that `<=` is not read as `<`.
const SIGNS: [(&str, Relation); 7] = [
    ("!=", Relation::Unequal),
    ("<=", Relation::AtMost),
    (">=", Relation::AtLeast),
    ("==", Relation::Equal),
    ("=", Relation::Equal),
    ("<", Relation::Less),
    (">", Relation::Greater),
];

impl Search {
    pub fn parse(typed: &str) -> Self {
        let mut search = Self::default();
        for term in terms(typed) {
            match Condition::parse(&term) {
                Some(condition) => search.conditions.push(condition),
                None => search.words.push(term),
            }
        }
        search
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.conditions.is_empty()
    }

    /// `description` holds what words are looked for in: the name, the state, the tags.
    pub fn matches(&self, description: &str, config: &Json) -> bool {
        let description = description.to_lowercase();
        // A sweep often names its runs after their parameters, as in `lr=0.1`.
        let is_met = |condition: &Condition| {
            condition.holds(config)
                || (condition.relation == Relation::Equal
                    && description
                        .split([' ', ','])
                        .any(|word| word == format!("{}={}", condition.key, condition.value)))
        };
        self.words.iter().all(|word| description.contains(word)) && self.conditions.iter().all(is_met)
    }
}

/// In lower case, with the full-width signs of a Chinese keyboard made plain, and no space around a sign.
fn terms(typed: &str) -> Vec<String> {
    let is_sign = |character: char| "=<>!".contains(character);
    let plain = typed.to_lowercase().replace('＝', "=").replace('＜', "<").replace('＞', ">").replace('！', "!");
    let mut terms: Vec<String> = Vec::new();
    for piece in plain.split_whitespace() {
        match terms.last_mut() {
            Some(last) if last.ends_with(is_sign) || piece.starts_with(is_sign) => last.push_str(piece),
            _ => terms.push(piece.to_owned()),
        }
    }
    terms
}

impl Condition {
    fn parse(term: &str) -> Option<Self> {
        let (sign, relation) = SIGNS.into_iter().find(|(sign, _)| term.contains(sign))?;
        let (key, value) = term.split_once(sign)?;
        // People paste options from their command line.
        let key = key.trim_start_matches('-');
        (!key.is_empty()).then(|| Self { key: key.to_owned(), relation, value: value.to_owned() })
    }

    /// `steps` means the run's own, although other keys end in it too.
    fn holds(&self, config: &Json) -> bool {
        match config.at(&self.key) {
            Json::Null => self.holds_in(config, ""),
            value => self.holds_for(value),
        }
    }

    fn holds_in(&self, section: &Json, prefix: &str) -> bool {
        for (name, value) in section.entries() {
            let key = format!("{prefix}.{}", name.to_lowercase());
            let is_named = key.strip_suffix(&self.key).is_some_and(|before| before.ends_with('.'));
            if (is_named && self.holds_for(value)) || self.holds_in(value, &key) {
                return true;
            }
        }
        false
    }

    fn holds_for(&self, value: &Json) -> bool {
        // The value is still being typed.
        if self.value.is_empty() {
            return true;
        }
        if let (Some(own), Ok(wanted)) = (value.real(), self.value.replace(['_', ','], "").parse::<f64>()) {
            return match self.relation {
                Relation::Equal => own == wanted,
                Relation::Unequal => own != wanted,
                Relation::Less => own < wanted,
                Relation::AtMost => own <= wanted,
                Relation::Greater => own > wanted,
                Relation::AtLeast => own >= wanted,
            };
        }
        let own = value.text().map_or_else(|| value.to_string(), str::to_owned).to_lowercase().replace(' ', "");
        match self.relation {
            Relation::Equal => own == self.value,
            Relation::Unequal => own != self.value,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_conditions_are_read_as_people_type_them() {
        let config =
            r#"{"batch_size": 8, "steps": 100000, "optimizer": {"lr": 1e-05, "steps": 1}, "policy": {"type": "act"}}"#;
        let config = Json::parse(config).unwrap();
        let finds = |typed| Search::parse(typed).matches("Cube_A crashed seed=3", &config);
        for typed in [
            "",
            "cube CRASHED",
            "batch_size=8",
            "--batch_size=8",
            "batch_size ＝ 8",
            "lr=0.00001",
            "optimizer.lr < 1e-4",
            "steps>=100,000",
            "policy.type=ACT cube",
            "seed=3",
            "lr=",
        ] {
            assert!(finds(typed), "{typed}");
        }
        for typed in
            ["finished", "size=8", "batch_size!=8", "lr>1e-5", "steps<9", "type=ac", "cube type=pi0", "seed=33"]
        {
            assert!(!finds(typed), "{typed}");
        }
    }
}
