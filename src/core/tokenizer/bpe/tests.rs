//! The tuned path against the merge rules written out plainly.

use proptest::prelude::*;

use super::cache::Cache;
use super::*;
use crate::core::testing::seeded;

fn text(parts: usize) -> impl Strategy<Value = Vec<u8>> {
    let units = ["a", "b", "c", "aaaa", " ", "中", "文", "字", "中文", "中文字中文字", "é"]
        .map(|unit| unit.as_bytes().to_vec());
    let unit = prop_oneof![30 => prop::sample::select(units.to_vec()), 1 => any::<u8>().prop_map(|byte| vec![byte])];
    prop::collection::vec(unit, 0..parts).prop_map(|units| units.concat())
}

/// Joins random neighbours of `sample`, so that tokens also start and end within characters.
fn grown(sample: &[u8], picks: &[prop::sample::Index]) -> (Table, Vec<Merge>) {
    let (mut table, mut merges) = (Table::default(), Vec::<Merge>::new());
    assert!((0..=u8::MAX).all(|byte| table.insert(byte.into(), &[byte])));
    let mut ids: Vec<u32> = sample.iter().map(|&byte| byte.into()).collect();
    for pick in picks.iter().take(sample.len().saturating_sub(1)) {
        let at = pick.index(ids.len() - 1);
        let (left, right) = (ids[at], ids.remove(at + 1));
        let joined = [table.get(left).unwrap(), table.get(right).unwrap()].concat();
        ids[at] = table.id(&joined).unwrap_or(table.iter().count() as u32);
        let _ = table.insert(ids[at], &joined);
        if !merges.iter().any(|merge| (merge.left, merge.right) == (left, right)) {
            merges.push(Merge { left, right, result: ids[at] });
        }
    }
    (table, merges)
}

fn plainly(Vocabulary { table, rule, .. }: &Vocabulary, piece: &[u8]) -> Vec<u32> {
    if let (Some(id), Rule::Ranks | Rule::List { ignore_merges: true, .. }) = (table.id(piece), rule) {
        return vec![id];
    }
    let rank = |pair: &[u32]| match rule {
        Rule::Ranks => table.id(&[table.get(pair[0])?, table.get(pair[1])?].concat()).map(|id| (id as usize, id)),
        Rule::List { merges, .. } => {
            merges.iter().position(|merge| [merge.left, merge.right] == pair).map(|rank| (rank, merges[rank].result))
        }
    };
    let mut ids: Vec<u32> = piece.iter().map(|&byte| byte.into()).collect();
    while let Some(((_, id), at)) = ids.windows(2).enumerate().filter_map(|(at, pair)| Some((rank(pair)?, at))).min() {
        ids.splice(at..at + 2, [id]);
    }
    ids
}

#[test]
fn every_rule_merges_as_written_and_any_bytes_come_back() {
    proptest!(seeded(250), |(sample in text(30), picks in prop::collection::vec(any::<prop::sample::Index>(), 0..50), more in text(50), kind in 0..3)| {
        let (table, merges) = grown(&sample, &picks);
        let rule = if kind == 0 { Rule::Ranks } else { Rule::List { merges, ignore_merges: kind == 1 } };
        let engine = Engine::new(Vocabulary { table, rule, splitter: Some(Splitter::Known(Pattern::Qwen)), ..Vocabulary::default() }).unwrap();
        let (text, mut expected) = ([&sample[..], b" ", &more, b"\n", &sample].concat(), Vec::new());
        Splitter::Known(Pattern::Qwen).pieces(&text, |piece| expected.extend(plainly(&engine.vocabulary, &text[piece]))).unwrap();

        // So small that it fills and starts afresh.
        let mut scratch = Scratch::default();
        scratch.stages.cache = Cache::bounded(16);
        let (mut ids, mut count) = (Vec::new(), 0);
        engine.feed(&text, Options::default(), &mut scratch, &mut ids).unwrap();
        engine.feed(&text, Options::default(), &mut scratch, &mut count).unwrap();
        prop_assert_eq!((&ids, count), (&expected, expected.len()));
        prop_assert_eq!(&engine.encode(&text, Options::default(), &mut scratch).unwrap().ids, &expected);
        prop_assert_eq!(ids.iter().flat_map(|&id| engine.vocabulary.table.get(id).unwrap()).copied().collect::<Vec<_>>(), text);
    });
}
