//! Communication: which ranks a differing result came from.

use super::trace::Call;
use super::{Cell, Outcome};

pub fn op(call: &Call) -> Option<&str> {
    let (name, "forward") = call.unnumbered() else { return None };
    name.strip_prefix("Distributed.").or(name.strip_prefix("MintDistributed."))
}

fn calls(cell: &Cell) -> impl Iterator<Item = (usize, &Call, &str)> {
    cell.exchanges.iter().filter_map(|&row| cell.call(row, 0).and_then(|call| Some((row, call, op(call)?))))
}

/// Each message that `cell` sends to `peer`, or receives from it: its row, and whether what was sent differs.
fn messages(cell: &Cell, is_sent: bool, peer: u64) -> Vec<(usize, bool)> {
    let (ops, keyword) = if is_sent { (["send", "isend"], "dst") } else { (["recv", "irecv"], "src") };
    let mut messages = Vec::new();
    for (row, call, op) in calls(cell) {
        if ops.contains(&op) && call.names_rank(keyword, peer) != Some(false) {
            messages.push((row, cell.rows[row].outcome == Outcome::InputsDiffer));
        } else if op == "batch_isend_irecv" {
            let items = call.arguments.iter().zip(cell.arguments(row)).filter(|(own, compared)| {
                compared.is_input()
                    && own
                        .transfer
                        .is_some_and(|transfer| transfer.is_sent == is_sent && u64::from(transfer.peer) == peer)
            });
            messages.extend(items.map(|(_, compared)| (row, compared.differs)));
        }
    }
    messages
}

/// The rows at which `cell` gets a message from `peer` that already differed there.
pub fn tainted_rows(cell: &Cell, peer: &Cell) -> impl Iterator<Item = usize> + use<> {
    messages(cell, false, peer.rank)
        .into_iter()
        .zip(messages(peer, true, cell.rank))
        .filter(|(_, (_, differs))| *differs)
        .map(|((row, _), _)| row)
}

/// The ranks among `peers` whose inputs to the matching call differ.
pub fn sources(cell: &Cell, row: usize, peers: &[&Cell]) -> Vec<u64> {
    let Some((call, name)) = cell.call(row, 0).and_then(|call| Some((call, op(call)?))) else { return Vec::new() };
    let members = call.group();
    // The n-th collective of a group is the same one on each of its ranks.
    let alike = |cell: &Cell| {
        calls(cell)
            .filter(|(_, other, op)| *op == name && other.group() == members)
            .map(|(row, ..)| row)
            .collect::<Vec<_>>()
    };
    let turn = alike(cell).into_iter().position(|own| own == row);
    let is_source = |peer: &&&Cell| match name {
        "recv" | "irecv" => tainted_rows(cell, peer).any(|tainted| tainted == row),
        "send" | "isend" | "batch_isend_irecv" => false,
        _ => turn
            .and_then(|turn| alike(peer).get(turn).copied())
            .is_some_and(|theirs| peer.rows[theirs].outcome == Outcome::InputsDiffer),
    };
    peers.iter().filter(is_source).map(|peer| peer.rank).collect()
}
