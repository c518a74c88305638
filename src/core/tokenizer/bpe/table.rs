//! Tokens' bytes by id, and ids by bytes.

use std::hash::BuildHasher;

use hashbrown::HashTable;

/// Ids take 21 bits in the table of pairs.
pub const ID_LIMIT: u32 = (1 << 21) - 1;

#[derive(Default)]
pub struct Table {
    bytes: Vec<u8>,
    /// Start and length in `bytes`, by id.
    spans: Vec<Option<(u32, u32)>>,
    ids: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
}

fn bytes_of<'a>(bytes: &'a [u8], spans: &[Option<(u32, u32)>], id: u32) -> Option<&'a [u8]> {
    let (start, length) = (*spans.get(id as usize)?)?;
    Some(&bytes[start as usize..][..length as usize])
}

impl Table {
    /// Adds a token that merges can reach; of two with the same bytes the later is found.
    /// False if the id is taken or over the limit.
    #[must_use]
    pub fn insert(&mut self, id: u32, token: &[u8]) -> bool {
        if !self.insert_unreachable(id, token) {
            return false;
        }
        let of = |id: &u32| bytes_of(&self.bytes, &self.spans, *id).unwrap_or_default();
        self.ids
            .entry(self.hasher.hash_one(token), |known| of(known) == token, |known| self.hasher.hash_one(of(known)))
            .insert(id);
        true
    }

    /// Adds a token that can only be decoded.
    #[must_use]
    pub fn insert_unreachable(&mut self, id: u32, token: &[u8]) -> bool {
        if id >= ID_LIMIT || self.get(id).is_some() {
            return false;
        }
        self.spans.resize(self.spans.len().max(id as usize + 1), None);
        self.spans[id as usize] = Some((self.bytes.len() as u32, token.len() as u32));
        self.bytes.extend_from_slice(token);
        true
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<&[u8]> {
        bytes_of(&self.bytes, &self.spans, id)
    }

    #[inline]
    pub fn id(&self, token: &[u8]) -> Option<u32> {
        self.ids.find(self.hasher.hash_one(token), |&known| self.get(known) == Some(token)).copied()
    }

    /// In the order of the ids.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &[u8])> {
        (0..self.spans.len() as u32).filter_map(|id| Some((id, self.get(id)?)))
    }
}
