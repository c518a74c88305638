//! Which tokens a text begins with. A double array: each byte costs one read.

const FREE: u32 = u32::MAX;
/// Room for a base below the first child, whatever its byte.
const FIRST_PLACE: usize = 256;
/// How far a node with several children looks back for room. Looking further packs tighter, but takes quadratic time.
const LOOKED_BACK: usize = 128;

#[derive(Clone, Copy)]
struct Node {
    /// The child for a byte is at this plus the byte, if it names this node as its parent.
    base: u32,
    parent: u32,
    value: u32,
}

const UNUSED: Node = Node { base: 0, parent: FREE, value: FREE };

pub struct Trie {
    nodes: Vec<Node>,
}

impl Trie {
    pub const ROOT: u32 = 0;

    /// Of two equal keys the first counts.
    pub fn new(mut entries: Vec<(&[u8], u32)>) -> Self {
        entries.sort_by_key(|(key, _)| *key);
        entries.dedup_by_key(|(key, _)| *key);
        let mut nodes = vec![UNUSED; FIRST_PLACE];
        // Where the search for room begins, for an only child and for several.
        let mut lowest = FIRST_PLACE;
        let mut roomy = FIRST_PLACE;
        let mut pending = vec![(0, 0, entries.as_slice())];
        let mut children = Vec::new();
        while let Some((node, depth, mut below)) = pending.pop() {
            if let [(key, value), longer @ ..] = below
                && key.len() == depth
            {
                nodes[node].value = *value;
                below = longer;
            }
            children.clear();
            let groups = below.chunk_by(|one, other| one.0[depth] == other.0[depth]);
            children.extend(groups.map(|group| (usize::from(group[0].0[depth]), group)));
            let Some(&(first, _)) = children.first() else { continue };
            let is_free = |place: usize| nodes.get(place).is_none_or(|node| node.parent == FREE);
            let mut base = if children.len() == 1 { lowest } else { roomy.max(lowest) } - first;
            while !children.iter().all(|(byte, _)| is_free(base + byte)) {
                base += 1;
            }
            if children.len() == 1 {
                lowest = base + first;
            } else {
                roomy = roomy.max(base + first - LOOKED_BACK);
            }
            nodes.resize(nodes.len().max(base + 256), UNUSED);
            nodes[node].base = base as u32;
            for &(byte, group) in &children {
                nodes[base + byte].parent = node as u32;
                pending.push((base + byte, depth + 1, group));
            }
        }
        Self { nodes }
    }

    /// The node that `key` leads to from the root.
    pub fn node(&self, key: &[u8]) -> Option<u32> {
        key.iter().try_fold(Self::ROOT, |node, &byte| {
            let child = self.nodes[node as usize].base + u32::from(byte);
            (self.nodes[child as usize].parent == node).then_some(child)
        })
    }

    pub fn get(&self, key: &[u8]) -> Option<u32> {
        Some(self.nodes[self.node(key)? as usize].value).filter(|&value| value != FREE)
    }

    /// Calls `each` with the length and value of the keys below `node` that `text` begins with, shortest first.
    #[inline(always)]
    pub fn prefixes(&self, mut node: u32, text: &[u8], mut each: impl FnMut(usize, u32)) {
        let mut base = self.nodes[node as usize].base;
        for (at, &byte) in text.iter().enumerate() {
            let place = base + u32::from(byte);
            let child = self.nodes[place as usize];
            if child.parent != node {
                return;
            }
            if child.value != FREE {
                each(at + 1, child.value);
            }
            node = place;
            base = child.base;
        }
    }

    #[inline(always)]
    pub fn longest(&self, node: u32, text: &[u8]) -> Option<(usize, u32)> {
        let mut longest = (0, 0);
        self.prefixes(node, text, |length, value| longest = (length, value));
        (longest.0 > 0).then_some(longest)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn it_finds_the_keys_that_a_text_begins_with() {
        let bytes = |most| prop::collection::vec(prop_oneof![4 => 0..3u8, 1 => any::<u8>()], 1..most);
        proptest!(crate::core::testing::seeded(100), |(keys in prop::collection::btree_set(bytes(6), 0..300), text in bytes(9))| {
            let trie = Trie::new(keys.iter().map(Vec::as_slice).zip(0..).collect());
            let mut found = Vec::new();
            trie.prefixes(Trie::ROOT, &text, |length, value| found.push((length, value)));
            let expected = keys.iter().zip(0..).filter(|(key, _)| text.starts_with(key)).map(|(key, value)| (key.len(), value));
            prop_assert_eq!(found, expected.collect::<Vec<_>>());
            prop_assert!(keys.iter().zip(0..).all(|(key, value)| trie.get(key) == Some(value)));
        });
    }
}
