//! Where two runs part, in words: the root cause, and the report with a box for each rank.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::text::{Side, pad, printable};
use super::{Lang, numbers, say};
use crate::core::determinism::rules::{Condition, Rule};
use crate::core::determinism::{Analysis, Cell, Compared, Judged, NonFinite, Outcome, Study, Tensor, Value, Verdict};

const LABEL_WIDTH: usize = 20;
const VALUE_WIDTH: usize = 120;
/// Of calls on one side only, and of frames. The JSON has them all.
const MOST_LISTED: usize = 12;

pub fn verdict(lang: Lang, verdict: Verdict) -> String {
    lang.say(&format!("diverge_{}", verdict.code()))
}

/// The root cause in one sentence, or why there is none.
pub fn headline(lang: Lang, study: &Study, analysis: &Analysis) -> String {
    let Some(root) = &analysis.root else {
        let has = |verdict| analysis.cells.iter().any(|judged| judged.verdict == verdict);
        return lang.say(match () {
            () if analysis.is_recorded_differently => "root_none_recording",
            () if has(Verdict::Incomplete) => "root_none_incomplete",
            () if has(Verdict::InputDiffers) => "root_none_race",
            () if study.lacks_checksums => "root_none_statistics",
            () => "root_none",
        });
    };
    let cell = &study.cells[root.cell];
    let name = |row: Option<usize>| row.map(|row| cell.name(row)).unwrap_or_default();
    let place = say!(lang, "root_place", step = cell.step, ranks = ranks(lang, &root.ranks), count = root.ranks.len());
    let lone =
        analysis.cells[root.cell].one_sided.iter().copied().find(|&row| Some(row) > root.after && row < root.row);
    let excluded = (0..root.row)
        .rfind(|&row| cell.rows[row].outcome.values_differ() && analysis.excluding(cell.name(row)).is_some());
    let is_twin =
        |&row: &usize| cell.name(row) == cell.name(root.row) && cell.rows[row].outcome != cell.rows[root.row].outcome;
    let key = match (root.kind.code(), lone, root.module) {
        ("unrecorded" | "input_data", ..) if excluded.is_some() => "after_excluded",
        ("extra_call" | "missing_call", ..) if analysis.cells[root.cell].one_sided.iter().any(is_twin) => "reordered",
        ("unrecorded", Some(_), _) => "after_lone_call",
        ("unrecorded", _, Some(_)) => "unrecorded_in_module",
        (kind, ..) => kind,
    };
    let sentence = say!(
        lang,
        &format!("root_{key}"),
        place = place,
        call = cell.name(root.row),
        argument = root.argument.clone().unwrap_or_default(),
        after = name(root.after),
        module = name(root.module),
        lone = name(lone),
        excluded = name(excluded)
    );
    match &analysis.cells[root.cell].non_finite {
        Some(found) if found.row == root.row && found.sides.contains(&false) => {
            say!(lang, "root_non_finite", cause = sentence)
        }
        _ => sentence,
    }
}

fn ranks(lang: Lang, ranks: &[u64]) -> String {
    lang.list(ranks.iter().map(u64::to_string))
}

/// The verdict, with the ranks that a difference came from.
pub fn judgement(lang: Lang, cell: &Cell, judged: &Judged) -> String {
    match judged.first.map(|row| cell.rows[row].outcome) {
        Some(Outcome::Race) => lang.say("diverge_race"),
        _ if judged.verdict == Verdict::Received => say!(
            lang,
            "diverge_received_from",
            ranks = ranks(lang, &judged.from_ranks),
            count = judged.from_ranks.len()
        ),
        _ => verdict(lang, judged.verdict),
    }
}

pub fn outcome(lang: Lang, outcome: Outcome) -> String {
    lang.say(match outcome {
        Outcome::Equal => "diverge_identical",
        Outcome::Race => "diverge_race_short",
        Outcome::InputsDiffer => "diverge_input_differs",
        Outcome::OutputsDiffer => "diverge_output_differs",
        Outcome::OnlyInTarget => "diverge_only_target",
        Outcome::OnlyInGolden => "diverge_only_golden",
    })
}

pub fn statistics(tensor: &Tensor) -> String {
    let known = Tensor::STATISTICS
        .iter()
        .zip(tensor.statistics())
        .filter_map(|(name, value)| Some(format!("{name} {:?}", value?)));
    known.collect::<Vec<_>>().join(", ")
}

/// What tells the two values apart: their forms if those differ, and otherwise checksums or statistics.
pub fn values(argument: &Compared<'_>) -> [String; 2] {
    let tensors = argument.values.map(|value| value.and_then(Value::tensor));
    let both = tensors[0].zip(tensors[1]);
    argument.values.map(|value| match value {
        None => numbers::DASH.to_owned(),
        Some(Value::Null) => "null".to_owned(),
        Some(Value::Plain(text)) => text.to_string(),
        Some(Value::Tensor(tensor)) if both.is_some_and(|(one, other)| one.form != other.form) => {
            tensor.form.to_string()
        }
        Some(Value::Tensor(tensor)) => {
            let has_checksums = tensors.iter().flatten().all(|tensor| tensor.checksum.is_some());
            tensor.checksum.as_deref().filter(|_| has_checksums).map_or_else(|| statistics(tensor), str::to_owned)
        }
    })
}

pub fn rule(lang: Lang, rule: &Rule) -> String {
    let condition = match rule.condition {
        Condition::Always => None,
        Condition::OffSource => Some("rule_off_source"),
        Condition::Received => Some("rule_received"),
    };
    let remarks =
        [Some(if rule.is_extended { "rule_extended" } else { "rule_standard" }), condition].into_iter().flatten();
    say!(
        lang,
        "rule_named",
        op = rule.op,
        keys = lang.list(rule.keys.iter().copied()),
        remarks = lang.list(remarks.map(|key| lang.say(key)))
    )
}

/// A line for each rule and each of the user's prefixes.
pub fn left_out(lang: Lang, analysis: &Analysis) -> Vec<String> {
    let rules = analysis
        .left_out
        .iter()
        .map(|(own, count)| say!(lang, "rule_left_out", rule = rule(lang, own), count = *count));
    analysis
        .excluded
        .iter()
        .map(|(prefix, count)| say!(lang, "rule_excluded", prefix = prefix, count = *count))
        .chain(rules)
        .collect()
}

pub fn non_finite(lang: Lang, cell: &Cell, found: &NonFinite) -> String {
    let side = match found.sides {
        [true, true] => "diverge_both",
        [true, false] => "diverge_only_target",
        _ => "diverge_only_golden",
    };
    say!(lang, "diverge_at_side", place = format!("{}.{}", cell.name(found.row), found.key), side = lang.say(side))
}

/// Its file, line and function, and its source line.
pub fn frame(frame: &str) -> (&str, &str) {
    let (place, source) = frame.split_once('\n').unwrap_or((frame, ""));
    (place.trim_end_matches([' ', ',']).trim_start_matches("File "), source.trim())
}

/// The root cause, the verdicts, and a box for each rank of the step that matters most.
pub fn report(lang: Lang, study: &Study, analysis: &Analysis) -> Vec<String> {
    let all = || study.cells.iter().zip(&analysis.cells);
    let mut lines = vec![headline(lang, study, analysis), String::new()];
    for step in all().collect::<Vec<_>>().chunk_by(|one, other| one.0.step == other.0.step) {
        let alike = step.chunk_by(|one, other| one.1.verdict == other.1.verdict).map(|same| {
            let own: Vec<_> = same.iter().map(|(cell, _)| cell.rank).collect();
            say!(
                lang,
                "diverge_ranks_verdict",
                ranks = ranks(lang, &own),
                count = own.len(),
                verdict = verdict(lang, same[0].1.verdict)
            )
        });
        lines.push(format!(
            "{}  {}",
            say!(lang, "checkpoint_step", step = step[0].0.step),
            alike.collect::<Vec<_>>().join(" · ")
        ));
    }
    let left_out = left_out(lang, analysis);
    if !left_out.is_empty() {
        lines.extend([String::new(), lang.say("diverge_left_out")]);
    }
    lines.extend(left_out.iter().map(|line| format!("  {line}")));
    let Some(step) = study.cells.get(analysis.most_telling()).map(|cell| cell.step) else { return lines };
    lines.extend([String::new(), say!(lang, "checkpoint_step", step = step)]);
    for (cell, judged) in all().filter(|(cell, _)| cell.step == step) {
        lines.extend(boxed(&format!("Rank {}", cell.rank), &fields(lang, cell, judged)));
    }
    lines
}

fn evidence(lang: Lang, cell: &Cell, row: usize) -> Vec<String> {
    let arguments = cell.arguments(row);
    let matching: Vec<_> = arguments
        .iter()
        .filter(|argument| argument.is_input() && !argument.differs && argument.rule.is_none())
        .map(|argument| argument.key)
        .collect();
    let differing = arguments.iter().filter(|argument| argument.differs).map(|argument| {
        let [target, golden] = values(argument);
        format!("{}: NPU={target} vs Bench={golden}", argument.key)
    });
    matching
        .first()
        .map(|_| say!(lang, "box_matching", inputs = lang.list(matching.iter().copied())))
        .into_iter()
        .chain(differing)
        .collect()
}

fn fields(lang: Lang, cell: &Cell, judged: &Judged) -> Vec<(String, Vec<String>)> {
    let name = |row: Option<usize>| row.map(|row| cell.name(row).to_owned());
    let named = |row| vec![name(row).unwrap_or_else(|| lang.say("box_none"))];
    let proven = |row: Option<usize>| row.map_or_else(|| vec![lang.say("box_none")], |row| evidence(lang, cell, row));
    let listed = |all: Vec<String>| {
        let more = (all.len() > MOST_LISTED).then(|| say!(lang, "box_more", count = all.len() - MOST_LISTED));
        all.into_iter().take(MOST_LISTED).chain(more).collect::<Vec<_>>()
    };
    let has_modules = cell.traces[0].calls.iter().any(|call| call.is_module());
    let of_modules = |lines: Vec<String>| if has_modules { lines } else { Vec::new() };
    let chain = judged.first.map(|row| cell.modules(row)).filter(|chain| !chain.is_empty()).map_or_else(
        || named(None),
        |chain| {
            chain
                .iter()
                .enumerate()
                .map(|(depth, module)| format!("{}{}{module}", "  ".repeat(depth), if depth > 0 { "-> " } else { "" }))
                .collect()
        },
    );
    let lone = judged.one_sided.iter().map(|&row| {
        say!(lang, "diverge_at_side", place = cell.name(row), side = outcome(lang, cell.rows[row].outcome))
    });
    let stack = judged.first.or(judged.one_sided.first().copied()).map(|row| cell.stack(row)).unwrap_or_default();
    let fields = [
        ("box_api", named(judged.first)),
        ("box_chain", of_modules(chain)),
        ("box_api_evidence", proven(judged.first)),
        ("box_module", of_modules(named(judged.first_module))),
        ("box_module_evidence", of_modules(proven(judged.first_module))),
        ("box_verdict", vec![judgement(lang, cell, judged)]),
        ("box_last_equal", name(judged.last_equal).into_iter().collect()),
        ("box_non_finite", judged.non_finite.iter().map(|found| non_finite(lang, cell, found)).collect()),
        ("box_one_sided", listed(lone.collect())),
        (
            "box_stack",
            listed(stack.into_iter().map(frame).map(|(place, source)| format!("{place}: {source}")).collect()),
        ),
    ];
    fields.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(key, lines)| (lang.say(key), lines)).collect()
}

/// The step, the rank and the verdict.
pub fn cell_heading(lang: Lang, cell: &Cell, judged: &Judged) -> String {
    say!(lang, "diverge_cell", step = cell.step, rank = cell.rank, verdict = judgement(lang, cell, judged))
}

fn boxed(title: &str, fields: &[(String, Vec<String>)]) -> Vec<String> {
    let rule = format!("+{}+{}+", "-".repeat(LABEL_WIDTH + 2), "-".repeat(VALUE_WIDTH + 2));
    let mut lines = vec![String::new(), rule.clone(), format!("|{title:^0$}|", rule.len() - 2), rule.clone()];
    for (label, value) in fields {
        let wrapped = value.iter().flat_map(|line| line.split('\n')).flat_map(|line| wrap(&printable(line)));
        let labels = [label.as_str()].into_iter().chain(std::iter::repeat(""));
        lines.extend(labels.zip(wrapped).map(|(label, line)| {
            format!("| {} | {} |", pad(label, LABEL_WIDTH, Side::Left), pad(&line, VALUE_WIDTH, Side::Left))
        }));
        lines.push(rule.clone());
    }
    lines
}

/// At a space where there is one, so that a name stays whole if it can.
fn wrap(text: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_inclusive(' ') {
        let mut width = lines.last().map_or(0, |line| line.width());
        for (index, letter) in word.chars().enumerate() {
            let needed =
                if index == 0 && word.width() <= VALUE_WIDTH { word.width() } else { letter.width().unwrap_or(0) };
            if width + needed > VALUE_WIDTH {
                lines.push(String::new());
                width = 0;
            }
            width += letter.width().unwrap_or(0);
            if let Some(line) = lines.last_mut() {
                line.push(letter);
            }
        }
    }
    lines
}
