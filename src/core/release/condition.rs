//! A condition on a config's values under which LeRobot raises, with Python's meaning.

use std::fmt;

use crate::core::json::Json;

#[derive(Debug)]
pub enum Condition {
    /// A dotted path within the config.
    Field(String),
    Value(Json),
    /// Python's operator, or `len`, `startswith` and `at`. Any other cannot be told.
    Operation(String, Vec<Condition>),
}

impl Condition {
    pub fn read(json: &Json) -> Self {
        let Some((operator, operands)) = json.items().split_first() else { return Self::Value(Json::Null) };
        match (operator.text().unwrap_or_default(), operands) {
            ("field", [Json::Text(path)]) => Self::Field(path.clone()),
            ("value", [value]) => Self::Value(value.clone()),
            (operator, _) => Self::Operation(operator.to_owned(), operands.iter().map(Self::read).collect()),
        }
    }

    /// Whether it surely holds. What cannot be worked out raises no alarm.
    pub fn holds(&self, config: &Json) -> bool {
        self.truth(config) == Some(true)
    }

    /// The fields that it reads, each once.
    pub fn fields(&self) -> Vec<&str> {
        let mut fields = Vec::new();
        match self {
            Self::Field(path) => fields.push(path.as_str()),
            Self::Value(_) => {}
            Self::Operation(_, operands) => {
                for field in operands.iter().flat_map(Self::fields) {
                    if !fields.contains(&field) {
                        fields.push(field);
                    }
                }
            }
        }
        fields
    }

    fn truth(&self, config: &Json) -> Option<bool> {
        Some(match self.value(config)? {
            Json::Null => false,
            Json::Bool(flag) => flag,
            Json::Text(text) => !text.is_empty(),
            Json::Array(items) => !items.is_empty(),
            Json::Object(entries) => !entries.is_empty(),
            number @ Json::Number(_) => number.real() != Some(0.0),
        })
    }

    fn value(&self, config: &Json) -> Option<Json> {
        let (operator, operands) = match self {
            Self::Field(path) => return path.split('.').try_fold(config, |section, key| section.get(key)).cloned(),
            Self::Value(value) => return Some(value.clone()),
            Self::Operation(operator, operands) => (operator.as_str(), operands.as_slice()),
        };
        match (operator, operands) {
            ("and" | "or", _) => {
                let decisive = operator == "or";
                let truths: Vec<_> = operands.iter().map(|operand| operand.truth(config)).collect();
                if truths.contains(&Some(decisive)) {
                    Some(Json::Bool(decisive))
                } else if truths.contains(&None) {
                    None
                } else {
                    Some(Json::Bool(!decisive))
                }
            }
            ("not", [operand]) => Some(Json::Bool(!operand.truth(config)?)),
            ("len", [operand]) => match operand.value(config)? {
                Json::Array(items) => Some(number(items.len() as f64)),
                Json::Object(entries) => Some(number(entries.len() as f64)),
                _ => None,
            },
            (_, [left, right]) => apply(operator, &left.value(config)?, &right.value(config)?),
            _ => None,
        }
    }
}

fn number(value: f64) -> Json {
    Json::Number(value.to_string().into())
}

fn apply(operator: &str, left: &Json, right: &Json) -> Option<Json> {
    let is_member = || match right {
        Json::Array(items) => Some(items.iter().any(|item| item.same(left))),
        Json::Object(_) => Some(right.get(left.text()?).is_some()),
        _ => None,
    };
    let flag = match operator {
        "==" => left.same(right),
        "!=" => !left.same(right),
        "in" => is_member()?,
        "not in" => !is_member()?,
        "<" => left.real()? < right.real()?,
        "<=" => left.real()? <= right.real()?,
        ">" => left.real()? > right.real()?,
        ">=" => left.real()? >= right.real()?,
        "startswith" => left.text()?.starts_with(right.text()?),
        "+" => return Some(number(left.real()? + right.real()?)),
        "-" => return Some(number(left.real()? - right.real()?)),
        "*" => return Some(number(left.real()? * right.real()?)),
        "**" => return Some(number(left.real()?.powf(right.real()?))),
        "%" if right.real()? != 0.0 => return Some(number(left.real()?.rem_euclid(right.real()?))),
        "at" if left.is_object() => return left.get(right.text()?).cloned(),
        "at" => return left.items().get(right.count()? as usize).cloned(),
        _ => return None,
    };
    Some(Json::Bool(flag))
}

/// As Python would spell it, with JSON's constants.
impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operator, operands) = match self {
            Self::Field(path) => return out.write_str(path),
            Self::Value(value) => return write!(out, "{value}"),
            Self::Operation(operator, operands) => (operator.as_str(), operands),
        };
        let is_logic = |operator: &str| matches!(operator, "and" | "or");
        let spelled = |operand: &Self| match operand {
            Self::Operation(inner, parts) if parts.len() > 1 && !matches!(inner.as_str(), "at" | "startswith") => {
                let binds_tighter = is_logic(operator) && !is_logic(inner);
                if binds_tighter { operand.to_string() } else { format!("({operand})") }
            }
            _ => operand.to_string(),
        };
        let parts: Vec<_> = operands.iter().map(spelled).collect();
        match (operator, parts.as_slice()) {
            (_, []) => out.write_str("…"),
            ("not", [operand]) => write!(out, "not {operand}"),
            ("len", [operand]) => write!(out, "len({operand})"),
            ("at", [holder, key]) => write!(out, "{holder}[{key}]"),
            ("startswith", [text, start]) => write!(out, "{text}.startswith({start})"),
            _ => out.write_str(&parts.join(&format!(" {operator} "))),
        }
    }
}
