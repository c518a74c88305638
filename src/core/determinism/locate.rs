//! The verdict of each step and rank, and the root cause over all of them.

use std::collections::BTreeMap;

use super::rules::{self, Rule};
use super::{Cell, Outcome, Study, Value, peers};

/// How the two runs compare in one step on one rank.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Verdict {
    Identical,
    CallsDiffer,
    OutputDiffers,
    InputDiffers,
    Received,
    /// A side is missing or cut, and what there is agrees.
    Incomplete,
}

/// What kind of thing the root cause is.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Kind {
    Operator,
    Module,
    /// A communication call whose peers' dumps do not explain it.
    Communication,
    InputData,
    Unrecorded,
    ExtraCall,
    MissingCall,
}

/// What follows from a study once the user's exclusions are applied.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Analysis {
    /// One for each of the study's cells.
    pub cells: Vec<Judged>,
    pub root: Option<RootCause>,
    /// No value differs, and the same calls are on one side only in every step and rank.
    pub is_recorded_differently: bool,
    /// The user's prefixes, each with the number of calls that it leaves out.
    pub excluded: Vec<(String, usize)>,
    /// The number of arguments that each rule leaves out.
    pub left_out: BTreeMap<&'static Rule, usize>,
}

/// Calls are named by their rows.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Judged {
    pub verdict: Verdict,
    pub first: Option<usize>,
    pub last_equal: Option<usize>,
    pub from_ranks: Vec<u64>,
    /// The innermost module around the first call whose inputs are equal.
    pub bounding_module: Option<usize>,
    /// The first module with equal inputs and another output.
    pub first_module: Option<usize>,
    pub one_sided: Vec<usize>,
    pub non_finite: Option<NonFinite>,
    /// The first difference that is no race and did not come from another rank.
    origin: Option<usize>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct NonFinite {
    pub row: usize,
    pub key: String,
    /// In the target, and in the golden run.
    pub sides: [bool; 2],
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct RootCause {
    pub kind: Kind,
    /// The cell of the first of its ranks.
    pub cell: usize,
    pub row: usize,
    pub ranks: Vec<u64>,
    pub argument: Option<String>,
    /// The last equal call, and the module that bounds an unrecorded change.
    pub after: Option<usize>,
    pub module: Option<usize>,
}

impl Analysis {
    pub fn of(study: &Study, prefixes: &[String]) -> Self {
        let rows = || study.cells.iter().flat_map(|cell| (0..cell.rows.len()).map(move |row| (cell, row)));
        let hidden_by = |prefix: &String| rows().filter(|(cell, row)| rules::starts(prefix, cell.name(*row))).count();
        let mut analysis = Self {
            cells: Vec::new(),
            root: None,
            is_recorded_differently: false,
            excluded: prefixes.iter().map(|prefix| (prefix.clone(), hidden_by(prefix))).collect(),
            left_out: BTreeMap::new(),
        };
        for rule in rows().flat_map(|(cell, row)| &cell.leading(row).1.arguments).filter_map(|argument| argument.rule) {
            *analysis.left_out.entry(rule).or_default() += 1;
        }
        for step in study.cells.chunk_by(|one, other| one.step == other.step) {
            for cell in step {
                let peers: Vec<_> = step.iter().filter(|peer| peer.rank != cell.rank).collect();
                let judged = analysis.judge(cell, &peers);
                analysis.cells.push(judged);
            }
        }
        analysis.is_recorded_differently = analysis.has_same_one_sided_calls(study);
        analysis.root = analysis.root_cause(study);
        analysis
    }

    /// The cell of the root cause, or else the first that is not identical.
    pub fn most_telling(&self) -> usize {
        match &self.root {
            Some(root) => root.cell,
            None => self.cells.iter().position(|judged| judged.verdict != Verdict::Identical).unwrap_or(0),
        }
    }

    /// The user's prefix that leaves out a call.
    pub fn excluding(&self, name: &str) -> Option<&str> {
        self.excluded.iter().map(|(prefix, _)| prefix.as_str()).find(|prefix| rules::starts(prefix, name))
    }

    fn counted<'a>(&'a self, cell: &'a Cell) -> impl DoubleEndedIterator<Item = (usize, Outcome)> + 'a {
        (0..cell.rows.len())
            .filter(|&row| self.excluding(cell.name(row)).is_none())
            .map(|row| (row, cell.rows[row].outcome))
    }

    fn last_equal(&self, cell: &Cell, before: usize) -> Option<usize> {
        self.counted(cell)
            .take_while(|(row, _)| *row < before)
            .filter(|(_, outcome)| *outcome == Outcome::Equal)
            .last()
            .map(|(row, _)| row)
    }

    fn judge(&self, cell: &Cell, peers: &[&Cell]) -> Judged {
        let first = self.counted(cell).find(|(_, outcome)| outcome.values_differ() || *outcome == Outcome::Race);
        let sources = |(row, outcome)| {
            if outcome == Outcome::OutputsDiffer { peers::sources(cell, row, peers) } else { Vec::new() }
        };
        let from_ranks = first.map(sources).unwrap_or_default();
        let one_sided: Vec<_> =
            self.counted(cell).filter(|(_, outcome)| outcome.is_one_sided()).map(|(row, _)| row).collect();
        // A batch's receive buffers are left out, so what they bring shows only in the next call's input.
        let is_own = |&(row, outcome): &(usize, Outcome)| {
            sources((row, outcome)).is_empty()
                && (outcome == Outcome::OutputsDiffer
                    || !peers.iter().any(|peer| peers::tainted_rows(cell, peer).any(|tainted| tainted < row)))
        };
        Judged {
            verdict: match first {
                Some(_) if !from_ranks.is_empty() => Verdict::Received,
                Some((_, Outcome::OutputsDiffer)) => Verdict::OutputDiffers,
                Some(_) => Verdict::InputDiffers,
                None if !one_sided.is_empty() => Verdict::CallsDiffer,
                None if cell.traces.iter().any(|trace| trace.is_cut) => Verdict::Incomplete,
                None => Verdict::Identical,
            },
            first: first.map(|(row, _)| row),
            last_equal: first.and_then(|(row, _)| self.last_equal(cell, row)),
            bounding_module: first.and_then(|(row, _)| bounding_module(cell, row)),
            first_module: self
                .counted(cell)
                .find(|&(row, outcome)| outcome == Outcome::OutputsDiffer && cell.leading(row).1.is_module())
                .map(|(row, _)| row),
            non_finite: self.non_finite(cell),
            origin: self.counted(cell).find(|(_, outcome)| outcome.values_differ()).filter(is_own).map(|(row, _)| row),
            from_ranks,
            one_sided,
        }
    }

    /// One that both sides have, such as a mask, gives way to one that only one side has.
    fn non_finite(&self, cell: &Cell) -> Option<NonFinite> {
        let has_any = |row: usize| {
            (0..2)
                .filter_map(|side| cell.call(row, side))
                .flat_map(|call| &call.arguments)
                .any(|argument| argument.value.is_non_finite())
        };
        let mut all = self.counted(cell).filter(|(row, _)| has_any(*row)).flat_map(|(row, _)| {
            let compared = cell.arguments(row).into_iter().filter(|argument| argument.rule.is_none());
            let found = compared.map(move |argument| NonFinite {
                row,
                key: argument.key.to_owned(),
                sides: argument.values.map(|value| value.is_some_and(Value::is_non_finite)),
            });
            found.filter(|found| found.sides.contains(&true))
        });
        let first = all.next()?;
        Some(if first.sides.contains(&false) {
            first
        } else {
            all.find(|found| found.sides.contains(&false)).unwrap_or(first)
        })
    }

    fn has_same_one_sided_calls(&self, study: &Study) -> bool {
        let whole =
            study.cells.iter().zip(&self.cells).filter(|(cell, _)| !cell.traces.iter().any(|trace| trace.is_cut));
        let lists: Vec<Vec<_>> = whole
            .map(|(cell, judged)| {
                judged.one_sided.iter().map(|&row| (cell.rows[row].outcome, cell.leading(row).1.unnumbered())).collect()
            })
            .collect();
        lists.len() > 1
            && !lists[0].is_empty()
            && lists.iter().all(|list| *list == lists[0])
            && self.cells.iter().all(|judged| judged.origin.is_none())
    }

    fn root_cause(&self, study: &Study) -> Option<RootCause> {
        if let Some(root) = self.earliest(study, |judged| judged.origin) {
            return Some(root);
        }
        // A difference was received, and its origin is excluded.
        let received = |judged: &Judged| if judged.verdict == Verdict::Received { judged.first } else { None };
        if let Some(root) = self.earliest(study, received) {
            return Some(root);
        }
        if self.is_recorded_differently {
            return None;
        }
        self.earliest(study, |judged| judged.one_sided.first().copied())
    }

    /// Takes for the root cause the earliest of the rows that `candidate` picks from the cells.
    fn earliest(&self, study: &Study, candidate: fn(&Judged) -> Option<usize>) -> Option<RootCause> {
        let found = || {
            self.cells
                .iter()
                .enumerate()
                .filter_map(|(index, judged)| Some((study.cells[index].step, candidate(judged)?, index)))
        };
        let (step, row, index) = found().min()?;
        let cells = &study.cells;
        let cell = &cells[index];
        let outcome = cells[index].rows[row].outcome;
        let alike = found().filter(|&(other, theirs, at)| {
            other == step && cells[at].name(theirs) == cell.name(row) && cells[at].rows[theirs].outcome == outcome
        });
        let after = self.last_equal(cell, row);
        let call = cell.leading(row).1;
        let kind = match outcome {
            Outcome::OnlyInTarget => Kind::ExtraCall,
            Outcome::OnlyInGolden => Kind::MissingCall,
            Outcome::OutputsDiffer if call.is_module() => Kind::Module,
            Outcome::OutputsDiffer if peers::op(call).is_some() => Kind::Communication,
            Outcome::OutputsDiffer => Kind::Operator,
            _ if after.is_none() => Kind::InputData,
            _ => Kind::Unrecorded,
        };
        let differing = cell.arguments(row).into_iter().filter(|argument| argument.differs);
        let argument = differing.min_by_key(|argument| !argument.is_input()).map(|argument| argument.key.to_owned());
        Some(RootCause {
            kind,
            cell: index,
            row,
            ranks: alike.map(|(.., at)| cells[at].rank).collect(),
            argument,
            after,
            module: bounding_module(cell, row),
        })
    }
}

fn bounding_module(cell: &Cell, row: usize) -> Option<usize> {
    let row_of = |module: &&str| (0..cell.rows.len()).find(|&other| cell.name(other) == *module);
    let modules = if cell.rows[row].outcome == Outcome::InputsDiffer { cell.modules(row) } else { Vec::new() };
    modules
        .iter()
        .rev()
        .filter_map(row_of)
        .find(|&module| matches!(cell.rows[module].outcome, Outcome::Equal | Outcome::OutputsDiffer))
}

impl Verdict {
    pub fn code(self) -> &'static str {
        match self {
            Self::Identical => "identical",
            Self::CallsDiffer => "calls_differ",
            Self::OutputDiffers => "output_differs",
            Self::InputDiffers => "input_differs",
            Self::Received => "received",
            Self::Incomplete => "incomplete",
        }
    }
}

impl Kind {
    pub fn code(self) -> &'static str {
        match self {
            Self::Operator => "operator",
            Self::Module => "module",
            Self::Communication => "communication",
            Self::InputData => "input_data",
            Self::Unrecorded => "unrecorded",
            Self::ExtraCall => "extra_call",
            Self::MissingCall => "missing_call",
        }
    }
}
