//! The filters, tests and functions that a template finds under transformers, and the operators that `rewrite` puts in
//! place of MiniJinja's.

use std::fmt;

use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use minijinja::value::{Kwargs, Tuple, ValueKind};
use minijinja::{Environment, Error, State, Value, filters};

use super::limits::{self, charge, invalid};
use super::python::{self, Dumps};
use super::{marks, methods};

/// In MiniJinja's units, of which a macro's call takes six or more. It fits the stack of any thread.
const RECURSION_LIMIT: usize = 250;
/// About as many calls as that allows.
pub const MACRO_LEVELS: usize = 30;

/// What `raise_exception` was given.
#[derive(Debug)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

pub fn environment() -> Environment<'static> {
    let mut jinja = Environment::new();
    jinja.set_recursion_limit(RECURSION_LIMIT);
    jinja.set_unknown_method_callback(methods::call);
    jinja.set_formatter(|out, _, value| out.write_str(&python::text(value)).map_err(Error::from));

    // Jinja has none of these, so a template that uses one must fail here as it does in training.
    for filter in ["split", "lines", "bool", "chain", "zip"] {
        jinja.remove_filter(filter);
    }
    for test in ["startingwith", "endingwith", "int", "safe"] {
        jinja.remove_test(test);
    }
    jinja.remove_global("debug");

    jinja.add_function("raise_exception", raise_exception);
    jinja.add_function("strftime_now", strftime_now);
    jinja.add_filter("tojson", tojson);
    jinja.add_filter("string", string);
    jinja.add_filter("safe", |value: &Value| Value::from_safe_string(python::text(value).into_owned()));
    jinja.add_filter("escape", escape);
    jinja.add_filter("e", escape);
    jinja.add_filter("trim", trim);
    jinja.add_filter("join", join);
    jinja.add_filter("sum", sum);
    jinja.add_filter("list", |state: &State, value: Value| filters::list(state, iterable(value)?));
    jinja.add_test("iterable", |value: &Value| !value.is_none() && value.try_iter().is_ok());
    jinja.add_test("sequence", is_sequence);
    jinja.add_test("mapping", |value: &Value| value.kind() == ValueKind::Map && !limits::is_mutable(value));
    jinja.add_test("callable", |value: &Value| value.kind() == ValueKind::Plain);

    // No template can spell these names.
    jinja.add_filter("@settle", limits::settle);
    jinja.add_filter("@settle_attribute", limits::settle_attribute);
    jinja.add_filter("@tick", limits::tick);
    jinja.add_filter("@turn", marks::turn);
    jinja.add_filter("@loop_end", marks::loop_end);
    jinja.add_filter("@generation", marks::generation);
    jinja.add_filter("@iterable", iterable);
    jinja.add_filter("@attribute", attribute);
    jinja.add_filter("@item", item);
    jinja.add_filter("@concat", concat);
    jinja.add_filter("@remainder", remainder);
    jinja.add_filter("@ordered", ordered);
    jinja.add_filter("@contained", contained);
    jinja.add_filter("@added", added);
    jinja
}

fn raise_exception(message: &Value) -> Result<Value, Error> {
    Err(invalid("the template refuses the chat").with_source(Refusal(python::text(message).into_owned())))
}

fn strftime_now(state: &State, format: &str) -> Result<String, Error> {
    // A directive may be padded to 255 characters.
    charge(state, format.len().saturating_mul(64))?;
    let config = Config::new().custom(PosixCustom::new()).lenient(true);
    let now = jiff::ZonedDateTime::now().datetime();
    BrokenDownTime::from(now).to_string_with_config(&config, format).map_err(|error| invalid(error.to_string()))
}

/// transformers puts its own in place of Jinja's, with the arguments in this order.
fn tojson(
    state: &State,
    value: &Value,
    ensure_ascii: Option<Value>,
    indent: Option<Value>,
    named: Kwargs,
) -> Result<String, Error> {
    let given = |name: &str| named.get::<Option<Value>>(name).map(|value| value.filter(|value| !value.is_none()));
    let indent = match indent.or(given("indent")?) {
        Some(text) if text.kind() == ValueKind::String => Some(text.to_string()),
        Some(width) => {
            let width = width.as_usize().unwrap_or(0);
            charge(state, width)?;
            Some(" ".repeat(width))
        }
        None => None,
    };
    let (item_separator, key_separator) = match given("separators")? {
        Some(pair) => (pair.get_item_by_index(0)?.to_string(), pair.get_item_by_index(1)?.to_string()),
        None if indent.is_some() => (",".to_owned(), ": ".to_owned()),
        None => (", ".to_owned(), ": ".to_owned()),
    };
    let dumps = Dumps {
        ensure_ascii: ensure_ascii.or(given("ensure_ascii")?).is_some_and(|flag| flag.is_true()),
        sort_keys: given("sort_keys")?.is_some_and(|flag| flag.is_true()),
        indent,
        item_separator,
        key_separator,
    };
    named.assert_all_used()?;
    let mut json = String::new();
    dumps.write(value, 0, &mut json)?;
    charge(state, json.len())?;
    Ok(json)
}

fn string(value: &Value) -> Value {
    if value.kind() == ValueKind::String { value.clone() } else { Value::from(python::text(value)) }
}

fn escape(value: &Value) -> Value {
    if value.is_safe() {
        return value.clone();
    }
    let text = python::text(value).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    Value::from_safe_string(text.replace('\'', "&#39;").replace('"', "&#34;"))
}

fn trim(state: &State, value: &Value, characters: Option<&str>) -> Result<Value, Error> {
    let text = python::text(value);
    let trimmed = methods::strip(state, &text, "strip", characters)?;
    Ok(if value.is_safe() { Value::from_safe_string(trimmed.to_owned()) } else { Value::from(trimmed) })
}

fn join(state: &State, items: Value, separator: Option<Value>, named: Kwargs) -> Result<String, Error> {
    let separator = separator.or(named.get("d")?).unwrap_or_default();
    let separator = python::text(&separator);
    let attribute: Option<Value> = named.get("attribute")?;
    let mut joined = String::new();
    for (index, mut item) in iterable(items)?.try_iter()?.enumerate() {
        if let Some(attribute) = &attribute {
            item = item.get_item(attribute)?;
        }
        let text = python::text(&item);
        charge(state, 64 + separator.len() + text.len())?;
        joined.push_str(if index > 0 { &separator } else { "" });
        joined.push_str(&text);
    }
    Ok(joined)
}

/// A sum of lists copies what it has for each item, which MiniJinja does not charge.
fn sum(
    state: &State,
    items: Value,
    attribute: Option<&str>,
    start: Option<Value>,
    named: Kwargs,
) -> Result<Value, Error> {
    let start: Option<Value> = start.or(named.get("start")?);
    if let Some(start) = start.as_ref().filter(|start| !start.is_number()) {
        let bytes = limits::bytes_of(start)? + limits::bytes_of(&items)?;
        for _ in 0..items.len().unwrap_or(0) {
            charge(state, bytes)?;
        }
    }
    filters::sum(state, items, attribute, start, named)
}

/// Whatever has a length and can be indexed.
fn is_sequence(value: &Value) -> bool {
    matches!(value.kind(), ValueKind::Seq | ValueKind::String | ValueKind::Map | ValueKind::Undefined)
}

/// MiniJinja takes none as an empty list.
fn iterable(value: Value) -> Result<Value, Error> {
    if value.is_none() { Err(invalid("none is not iterable")) } else { Ok(value) }
}

/// `value.name` looks for a method first.
fn attribute(value: &Value, name: &str) -> Result<Value, Error> {
    methods::bound(value, name).map_or_else(|| value.get_attr(name), Ok)
}

/// `value['name']` looks for a method last.
fn item(value: &Value, key: &Value) -> Result<Value, Error> {
    let found = value.get_item(key)?;
    match key.as_str() {
        Some(name) if found.is_undefined() => Ok(methods::bound(value, name).unwrap_or(found)),
        _ => Ok(found),
    }
}

fn concat(left: &Value, right: &Value) -> Result<String, Error> {
    let (left, right) = (python::text(left), python::text(right));
    if left.len() + right.len() > limits::OUTPUT_LIMIT {
        return Err(limits::exceeded());
    }
    Ok([left, right].concat())
}

/// `%` formats a string, and its result for numbers has the sign of the divisor.
fn remainder(state: &mut State, left: Value, right: Value) -> Result<Value, Error> {
    if left.kind() == ValueKind::String {
        let mut arguments = vec![left];
        if right.is_tuple() {
            arguments.extend(right.try_iter()?);
        } else {
            arguments.push(right);
        }
        return state.apply_filter("format", &arguments);
    }
    if left.is_integer() && right.is_integer() {
        let (left, right) = (i128::try_from(left)?, i128::try_from(right)?);
        let rest = left.checked_rem(right).ok_or_else(|| invalid("modulo by zero"))?;
        return Ok(Value::from(if rest != 0 && (rest < 0) != (right < 0) { rest + right } else { rest }));
    }
    let (left, right) = (f64::try_from(left)?, f64::try_from(right)?);
    if right == 0.0 {
        return Err(invalid("modulo by zero"));
    }
    let rest = left % right;
    Ok(Value::from(if rest != 0.0 && (rest < 0.0) != (right < 0.0) { rest + right } else { rest }))
}

/// Hands two operands back to MiniJinja's own operator, which unpacks them with the first on top.
fn operands(left: Value, right: Value) -> Value {
    Value::from(Tuple::from(vec![right, left]))
}

/// Before `<` and its like, which MiniJinja applies to anything.
fn ordered(left: Value, right: Value) -> Result<Value, Error> {
    use ValueKind::{Bool, Number, Seq, String};
    match (left.kind(), right.kind()) {
        (Number | Bool, Number | Bool) | (String, String) | (Seq, Seq) => Ok(operands(left, right)),
        (left, right) => Err(invalid(format!("{left} and {right} cannot be put in order"))),
    }
}

/// Before `in`.
fn contained(part: Value, whole: Value) -> Result<Value, Error> {
    if whole.kind() == ValueKind::String && part.kind() != ValueKind::String {
        return Err(invalid(format!("a string cannot hold {}", part.kind())));
    }
    Ok(operands(part, whole))
}

/// Before `+`. A string that is marked as safe escapes the one that is added to it, even though nothing else is escaped.
fn added(left: Value, right: Value) -> Value {
    let are_strings = left.kind() == ValueKind::String && right.kind() == ValueKind::String;
    if are_strings && (left.is_safe() || right.is_safe()) {
        operands(escape(&left), escape(&right))
    } else {
        operands(left, right)
    }
}
