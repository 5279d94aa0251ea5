//! The addresses that resources had before a `moved` block.

use std::collections::HashMap;

use touchpaper_lang_terraform::Move;

/// No more moves of one resource are traced back.
const LONGEST_CHAIN: usize = 16;

/// The former address for each new one.
#[derive(Default)]
pub(crate) struct Moves(HashMap<String, String>);

impl Moves {
    pub(crate) fn new(moves: Vec<Move>) -> Self {
        Self(moves.into_iter().map(|one| (one.to, one.from)).collect())
    }

    /// The address before the last move of `address`, or of a module or block that it lies in.
    fn before(&self, address: &str) -> Option<String> {
        let ends = address.match_indices(['.', '[']).map(|(at, _)| at).chain([address.len()]);
        ends.rev().find_map(|end| {
            let (moved, rest) = address.split_at(end);
            Some(format!("{}{rest}", self.0.get(moved)?))
        })
    }

    /// The name that a node group may have had. Terraform also moves a resource by itself, when
    /// that gains or loses a `count`.
    pub(crate) fn former_name(&self, address: &str) -> Option<String> {
        let is_a_call = address.split('.').rev().nth(1) == Some("module");
        self.before(address).or_else(|| match address.strip_suffix("[0]") {
            _ if is_a_call => None,
            Some(uncounted) => Some(uncounted.to_owned()),
            None => (!address.ends_with(']')).then(|| format!("{address}[0]")),
        })
    }

    /// What stays the same however often the resource at `address` is moved.
    pub(crate) fn origin(&self, address: String) -> String {
        let chain = std::iter::successors(Some(address), |later| self.before(later));
        let first = chain.take(LONGEST_CHAIN).last().unwrap_or_default();
        first.trim_end_matches("[0]").to_owned()
    }
}
