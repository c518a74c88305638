//! A split pattern without a hand-written form, as a lazy DFA.
//!
//! The patterns in use need a backtracking engine only for `\s+(?!\S)` and for possessive repeats. Both are rewritten.

use std::ops::Range;

use fancy_regex::{Assertion, Expr};
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::pool::Pool;
use regex_automata::util::start;
use regex_automata::{Anchored, Input, meta};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// With `\s+\z` before it, this stands for `\s+(?!\S)`, once the match has given back its last character.
const BLANKS_AND_ONE: &str = r"\s+\s";

pub struct Automaton {
    /// Tries the place where the last match ended, which is nearly always where the next begins.
    anchored: DFA,
    caches: Pool<Option<Cache>>,
    searcher: meta::Regex,
    /// For each alternative, whether it is [`BLANKS_AND_ONE`].
    gives_back: Vec<bool>,
}

impl Automaton {
    /// Nothing for a pattern that needs backtracking, or that can match an empty text.
    pub fn new(source: &str) -> Option<Self> {
        let blanks_before_blank = Expr::parse_tree(r"\s+(?!\S)").ok()?.expr;
        let alternatives = match Expr::parse_tree(source).ok()?.expr {
            Expr::Alt(alternatives) => alternatives,
            only => vec![only],
        };
        let (mut patterns, mut gives_back) = (Vec::new(), Vec::new());
        for alternative in alternatives {
            if alternative == blanks_before_blank {
                patterns.extend([r"\s+\z".to_owned(), BLANKS_AND_ONE.to_owned()]);
                gives_back.extend([false, true]);
                continue;
            }
            let pattern = regular(&without_possessives(alternative))?;
            if regex_syntax::parse(&pattern).ok()?.properties().minimum_len()? == 0 {
                return None;
            }
            patterns.push(pattern);
            gives_back.push(false);
        }
        Some(Self {
            anchored: DFA::new_many(&patterns).ok()?,
            caches: Pool::new(|| None),
            searcher: meta::Regex::new_many(&patterns).ok()?,
            gives_back,
        })
    }

    pub fn matches(&self, text: &str, mut each: impl FnMut(Range<usize>)) {
        let mut cache = self.caches.get();
        let cache = cache.get_or_insert_with(|| self.anchored.create_cache());
        let mut at = 0;
        while at < text.len() {
            let (start, end, gives_back) = match self.match_at(cache, text.as_bytes(), at) {
                Some((end, gives_back)) => (at, end, gives_back),
                None => match self.searcher.search(&Input::new(text).range(at..)) {
                    Some(found) => (found.start(), found.end(), self.gives_back[found.pattern()]),
                    None => return,
                },
            };
            at = if gives_back { text.floor_char_boundary(end - 1) } else { end };
            each(start..at);
        }
    }

    /// The end of the match that begins at `start`, and whether it gives back. Nothing also when in doubt.
    #[inline(always)]
    fn match_at(&self, cache: &mut Cache, text: &[u8], start: usize) -> Option<(usize, bool)> {
        let (dfa, clearings) = (&self.anchored, cache.clear_count());
        let before = start.checked_sub(1).map(|before| text[before]);
        let mut state =
            dfa.start_state(cache, &start::Config::new().anchored(Anchored::Yes).look_behind(before)).ok()?;
        let (mut end, mut matched, mut at) = (start, state, start);
        // A state tells of the match that ended one byte before.
        while at <= text.len() && !state.is_dead() {
            state = match text.get(at) {
                Some(&byte) => dfa.next_state(cache, state, byte).ok()?,
                None => dfa.next_eoi_state(cache, state).ok()?,
            };
            if state.is_match() {
                (end, matched) = (at, state);
            }
            at += 1;
        }
        // Clearing the cache voids the states that were seen before.
        if end == start || cache.clear_count() != clearings {
            return None;
        }
        Some((end, !text[end - 1].is_ascii_graphic() && self.gives_back[dfa.match_pattern(cache, matched, 0)]))
    }
}

/// `expr` in the syntax of the `regex` crate, if it needs no backtracking.
fn regular(expr: &Expr) -> Option<String> {
    fn is_regular(expr: &Expr) -> bool {
        match expr {
            Expr::Empty | Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. } => true,
            Expr::Assertion(assertion) => matches!(assertion, Assertion::StartText | Assertion::EndText),
            Expr::Concat(children) | Expr::Alt(children) => children.iter().all(is_regular),
            Expr::Group(child) | Expr::Repeat { child, .. } => is_regular(child),
            _ => false,
        }
    }
    if !is_regular(expr) {
        return None;
    }
    let mut pattern = String::new();
    expr.to_str(&mut pattern, 0);
    Some(pattern)
}

/// Makes ordinary repeats of the possessive ones that could gain nothing by giving back.
fn without_possessives(alternative: Expr) -> Expr {
    let mut items = match alternative {
        Expr::Concat(items) => items,
        only => vec![only],
    };
    for at in (0..items.len()).rev() {
        if let Expr::AtomicGroup(inner) = &items[at]
            && never_gives_back(inner, &items[at + 1..])
        {
            items[at] = (**inner).clone();
        }
    }
    Expr::Concat(items)
}

fn never_gives_back(repeat: &Expr, rest: &[Expr]) -> bool {
    if rest.iter().all(|item| matches!(item, Expr::Repeat { lo: 0, .. })) {
        return true;
    }
    let Expr::Repeat { child, greedy: true, .. } = repeat else { return false };
    let Some(mut shared) = class_of(child) else { return false };
    let next = match &rest[0] {
        Expr::Assertion(Assertion::EndText) => return true,
        Expr::Repeat { child, lo: 1.., .. } => class_of(child),
        other => class_of(other),
    };
    let Some(next) = next else { return false };
    shared.intersect(&next);
    shared.ranges().is_empty()
}

/// The characters that `expr` matches, if it matches exactly one.
fn class_of(expr: &Expr) -> Option<ClassUnicode> {
    match regex_syntax::parse(&regular(expr)?).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(literal) => {
            let only = str::from_utf8(&literal.0).ok()?.parse().ok()?;
            Some(ClassUnicode::new([ClassUnicodeRange::new(only, only)]))
        }
        _ => None,
    }
}
