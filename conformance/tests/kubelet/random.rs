//! SplitMix64, so that a seed means the same cases whatever the versions of other crates.

pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub(crate) fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// One of the space-separated `words`, in which `''` is the empty one.
    pub(crate) fn word(&mut self, words: &str) -> String {
        self.pick(&words.split_whitespace().collect::<Vec<_>>()).replace("''", "")
    }

    /// From one to `most` of `words`.
    pub(crate) fn words(&mut self, most: usize, words: &str) -> Vec<String> {
        (0..=self.below(most)).map(|_| self.word(words)).collect()
    }
}
