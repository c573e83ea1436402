//! The ways to deal the cards that a sketch does not place.

use std::collections::BTreeMap;

use peace_env::{Rank, Rng};

/// The cards that each gap gets.
pub(super) type Completion = Vec<Vec<Rank>>;

/// Cards, and the sizes of the gaps that they fill between them.
pub(super) struct Unknown {
    pub(super) cards: Vec<Rank>,
    pub(super) gaps: Vec<usize>,
}

impl Unknown {
    pub(super) fn sample(&self, rng: &mut Rng) -> Completion {
        let mut cards = self.cards.clone();
        rng.shuffle(&mut cards);
        self.gaps.iter().map(|size| cards.split_off(cards.len() - size)).collect()
    }

    /// Every completion with its probability, unless there are more than `most`.
    pub(super) fn enumerate(&self, most: usize) -> Option<Vec<(Completion, f64)>> {
        // The largest gap takes what is left. So no card that is dealt makes the ways fewer.
        let largest = (0..self.gaps.len()).max_by_key(|&gap| self.gaps[gap])?;
        let mut start = vec![Vec::new(); self.gaps.len()];
        start[largest].clone_from(&self.cards);
        start[largest].sort_unstable();
        let mut ways = BTreeMap::from([(start, 1.0)]);
        let others = (0..self.gaps.len()).filter(|&gap| gap != largest);
        for gap in others.flat_map(|gap| std::iter::repeat_n(gap, self.gaps[gap])) {
            for (way, chance) in std::mem::take(&mut ways) {
                let left = &way[largest];
                for alike in left.chunk_by(Rank::eq) {
                    let mut next = way.clone();
                    next[largest].remove(left.partition_point(|&card| card < alike[0]));
                    next[gap].push(alike[0]);
                    next[gap].sort_unstable();
                    *ways.entry(next).or_default() +=
                        chance * alike.len() as f64 / left.len() as f64;
                }
                if ways.len() > most {
                    return None;
                }
            }
        }
        Some(ways.into_iter().collect())
    }
}
