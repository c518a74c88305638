//! Tensors grouped by the parts of their names.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Change, Drift, Moments, Statistics};

/// Deeper than this, the rest of a name stays in one piece.
const DEEPEST: usize = 24;

#[derive(Serialize, Deserialize)]
pub struct Node {
    /// The whole name, of a tensor or of what a group's names start with.
    pub name: String,
    /// Where in the name its parent's part ends.
    label_start: usize,
    pub depth: usize,
    pub elements: u64,
    pub moments: Moments,
    /// The nodes beneath it, which follow it directly. None for a tensor.
    pub inner: Range<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

impl Node {
    pub fn label(&self) -> &str {
        &self.name[self.label_start..]
    }

    pub fn is_tensor(&self) -> bool {
        self.inner.is_empty()
    }
}

/// Sorts `layers.2` before `layers.10`.
pub fn natural_order(name: &str) -> Vec<(Option<u64>, &str)> {
    name.split('.').map(|part| (part.parse().ok(), part)).collect()
}

impl Tree {
    pub fn of(statistics: &Statistics) -> Self {
        let mut tensors: Vec<_> =
            statistics.each().map(|(name, tensor, moments)| (name.as_str(), tensor.elements(), *moments)).collect();
        tensors.sort_by_cached_key(|(name, ..)| natural_order(name));
        let mut tree = Self { nodes: Vec::new() };
        tree.add(&tensors, 0, 0);
        tree
    }

    fn add(&mut self, tensors: &[(&str, u64, Moments)], start: usize, depth: usize) {
        let part_end =
            |name: &str, from: usize| name[from..].find('.').map(|dot| from + dot + 1).filter(|_| depth < DEEPEST);
        let is_together =
            |one: &str, other: &str, from| part_end(one, from).filter(|&end| other.starts_with(&one[..end]));
        for group in tensors.chunk_by(|one, other| is_together(one.0, other.0, start).is_some()) {
            let first = group[0].0;
            let last = group[group.len() - 1].0;
            let index = self.nodes.len();
            // A group with a single child is one row with it.
            let end =
                std::iter::successors(Some(start), |&from| is_together(first, last, from)).last().unwrap_or(start);
            self.nodes.push(Node {
                name: if group.len() == 1 { first } else { &first[..end - 1] }.to_owned(),
                label_start: start,
                depth,
                elements: group.iter().map(|tensor| tensor.1).sum(),
                moments: group.iter().map(|tensor| tensor.2).fold(Moments::default(), Moments::join),
                inner: 0..0,
            });
            if group.len() > 1 {
                self.add(group, end, depth + 1);
                self.nodes[index].inner = index + 1..self.nodes.len();
            }
        }
    }

    pub fn change(&self, node: &Node, drift: &Drift) -> Option<Change> {
        let tensors = [node].into_iter().chain(&self.nodes[node.inner.clone()]).filter(|node| node.is_tensor());
        tensors.filter_map(|tensor| drift.tensors.get(&tensor.name).copied()).reduce(Change::join)
    }
}
