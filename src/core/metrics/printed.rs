//! What trainers print: recognising a line, and taking its figures.

use std::sync::OnceLock;

use regex::{Captures, Regex};

pub use super::steps::printed_range;

const OUTPUT_DIR: &str = "Output dir:";

/// A regular expression that is compiled at its first use.
pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    pub fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(self.source).ok()).as_ref()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub fn captures<'a>(&self, text: &'a str) -> Option<Captures<'a>> {
        // Most lines do not match, and finding that out allocates nothing.
        self.regex().filter(|regex| regex.is_match(text))?.captures(text)
    }

    /// The number in the first group.
    pub fn count_in(&self, text: &str) -> Option<u64> {
        self.captures(text)?.get(1)?.as_str().replace(',', "").parse().ok()
    }
}

static LEVEL: Pattern = Pattern::new(r"(INFO|WARNING|ERROR|DEBUG)(:| [0-9]{4}-)");
/// `srun --label`, and torchrun's `--tee`.
static RANK: Pattern = Pattern::new(r"^(?: *([0-9]+): |\[(?:rank|default)([0-9]+)\]:?)");
static CONFIGURED_OUTPUT_DIR: Pattern = Pattern::new(r"'output_dir': (?:[A-Za-z]*Path\()?'([^']+)'\)?,");
/// A number in a Python dict: bare, quoted, or inside `np.float64(…)`.
static DICT_ENTRY: Pattern = Pattern::new(r#"['"]([^'"]+)['"]: *(?:[a-z0-9.]+\()?['"]?([-+.0-9A-Za-z]+)"#);
static LOSS: Pattern = Pattern::new(r#"(?i-u)loss['"]?( *[:=] *| +)['"]?(-?[0-9]*[.,][0-9]|nan\b|inf\b)"#);
static COUNTER: Pattern = Pattern::new(r"(?i-u)step|iter|epoch|epch|smpl|grdn|\{");

/// Whether a logging record begins in the line.
pub fn has_level(line: &str) -> bool {
    LEVEL.is_match(line)
}

/// The process that printed the line, where a launcher says so, and the line without that prefix.
pub fn split_rank(line: &str) -> (Option<u64>, &str) {
    match RANK.captures(line) {
        Some(prefix) => {
            let rank = prefix.get(1).or(prefix.get(2)).and_then(|rank| rank.as_str().parse().ok());
            (rank, &line[prefix[0].len()..])
        }
        None => (None, line),
    }
}

/// The folder that a launch of training names.
pub fn output_dir(line: &str) -> Option<&str> {
    let (_, folder) = line.split_once(OUTPUT_DIR)?;
    Some(folder.trim()).filter(|folder| !folder.is_empty() && !starts_evaluation(line))
}

/// Whether it is the first line of a launch's config, or the one that names its folder.
pub fn begins_launch(line: &str) -> bool {
    // The config's keys are sorted, and it is not the only dict in a log.
    [" {'accelerator'", " {'batch_size'", OUTPUT_DIR].iter().any(|start| line.contains(start))
}

/// The folder in the config that a launch prints first, long before it names the folder again.
pub fn configured_output_dir(line: &str) -> Option<String> {
    // Python prints each backslash of a string twice.
    Some(CONFIGURED_OUTPUT_DIR.captures(line)?.get(1)?.as_str().replace(r"\\", r"\"))
}

/// `lerobot-eval` names an output folder just as training does.
pub fn starts_evaluation(line: &str) -> bool {
    line.split_once(OUTPUT_DIR).is_some_and(|(origin, _)| origin.contains("eval.py:"))
}

/// The line from its word `step:` on.
pub fn from_step(line: &str) -> Option<&str> {
    let is_word = |at: &usize| !line[..*at].ends_with(|before: char| before.is_alphanumeric() || before == '_');
    let start = memchr::memmem::find_iter(line.as_bytes(), b"step:").find(is_word)?;
    Some(line[start..].trim_end())
}

/// The `name:value` words at the start of `figures`.
pub fn pairs(figures: &str) -> impl Iterator<Item = (&str, &str)> {
    figures.split_whitespace().map_while(|pair| pair.rsplit_once(':'))
}

/// The figures of a line of LeRobot's metrics, from `step:` on.
pub fn lerobot_figures(line: &str) -> Option<&str> {
    from_step(line).filter(|figures| pairs(figures).any(|(name, _)| matches!(name, "loss" | "smpl")))
}

/// Whether a word is a whole `name:number`.
pub fn is_figure(word: &str) -> bool {
    let Some((name, value)) = word.split_once(':') else { return false };
    name.starts_with(|first: char| !first.is_ascii_digit() && !".+-".contains(first)) && number(value).is_some()
}

/// A number, also a rounded one such as `12K`.
pub fn number(text: &str) -> Option<f64> {
    if let Ok(number) = text.parse() {
        return Some(number);
    }
    let range = printed_range(text)?;
    Some(if *range.start() == 1000 { 1000 } else { range.start().midpoint(*range.end()) } as f64)
}

/// The numbers of the whole Python dict in a line.
pub fn dict_numbers(line: &str) -> Option<Vec<(String, f64)>> {
    let dict = line.get(line.find('{')?..line.rfind('}')?)?;
    let entries = DICT_ENTRY.regex()?.captures_iter(dict);
    Some(entries.filter_map(|entry| Some((entry[1].to_owned(), entry[2].parse().ok()?))).collect())
}

/// A row that a Hugging Face `Trainer` logged.
pub fn trainer_row(line: &str) -> Option<Vec<(String, f64)>> {
    let row = dict_numbers(line)?;
    let is_telling = |key: &str| {
        matches!(key, "loss" | "train_runtime")
            || (key.starts_with("eval_") && (key.ends_with("_loss") || key.ends_with("_runtime")))
    };
    row.iter().any(|(key, _)| is_telling(key)).then_some(row)
}

/// Whether a line gives a loss at some point of a training, in whatever form.
pub fn looks_like_metrics(line: &str) -> bool {
    (LOSS.is_match(line) && COUNTER.is_match(line)) || (line.contains("smpl:") && line.contains("epch:"))
}

/// LeRobot prints local time, after the level. Not a number where there is none.
pub fn time_in(line: &str) -> f64 {
    let civil = line.find("INFO ").and_then(|at| line.get(at + 5..at + 24)?.parse::<jiff::civil::DateTime>().ok());
    civil
        .and_then(|civil| jiff::tz::TimeZone::system().to_timestamp(civil).ok())
        .map_or(f64::NAN, |time| time.as_duration().as_secs_f64())
}
