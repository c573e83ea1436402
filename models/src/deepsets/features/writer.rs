//! Writing sparse features.

use peace_env::{Pile, Rank, RankSet};

/// An input that is not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Feature {
    /// Its place among the table's or the seat's features.
    pub index: u32,
    /// Its value.
    pub value: f32,
}

/// Numbers the features as they come, and keeps those that are not zero.
pub(super) struct Writer<'a> {
    room: &'a mut [Feature],
    start: usize,
    kept: usize,
    next_index: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn new(features: &'a mut Vec<Feature>, start: usize, count: usize) -> Self {
        if features.len() < start + count {
            features.resize(start + count, Feature::default());
        }
        Self { room: &mut features[start..], start, kept: 0, next_index: 0 }
    }

    pub(super) fn finish(self, count: usize) -> usize {
        debug_assert_eq!(self.next_index, count);
        self.start + self.kept
    }

    /// Writes even a zero, then overwrites it: a branch on the value would cost more.
    #[inline]
    fn put(&mut self, offset: usize, value: f32) {
        self.room[self.kept] = Feature { index: (self.next_index + offset) as u32, value };
        self.kept += usize::from(value != 0.0);
    }

    #[inline]
    pub(super) fn value(&mut self, value: f32) {
        self.put(0, value);
        self.next_index += 1;
    }

    /// Leaves `count` features at zero.
    #[inline]
    pub(super) fn skip(&mut self, count: usize) {
        self.next_index += count;
    }

    #[inline]
    pub(super) fn flag(&mut self, is_set: bool) {
        self.value(is_set.into());
    }

    #[inline]
    pub(super) fn one_of(&mut self, count: usize, which: Option<usize>) {
        self.put(which.unwrap_or(0), which.is_some().into());
        self.next_index += count;
    }

    #[inline]
    pub(super) fn rank(&mut self, rank: Option<Rank>) {
        self.one_of(Rank::COUNT, rank.map(Rank::index));
    }

    /// A rank that comes twice is listed twice, and the two add up.
    #[inline]
    pub(super) fn cards(&mut self, cards: impl Iterator<Item = Rank>) {
        cards.for_each(|card| self.put(card.index(), 1.0));
        self.next_index += Rank::COUNT;
    }

    #[inline]
    pub(super) fn ranks(&mut self, ranks: RankSet) {
        self.cards(ranks.iter());
    }

    #[inline]
    pub(super) fn each_rank(&mut self, value: impl Fn(Rank) -> f32) {
        Rank::ALL.into_iter().for_each(|rank| self.value(value(rank)));
    }

    /// Each rank's share, times a weight that grows with the pile up to `max_weight`.
    #[inline]
    pub(super) fn pile(&mut self, pile: Option<&Pile>, max_weight: f32) {
        let Some(pile) = pile.filter(|pile| !pile.is_empty()) else {
            return self.skip(Rank::COUNT);
        };
        let cards = pile.len() as f32;
        let each = cards.sqrt().min(max_weight) / cards;
        self.each_rank(|rank| pile.count(rank) as f32 * each);
    }

    /// Shares 1 between the two knots around `value`, so that the network can fit any curve.
    #[inline]
    pub(super) fn knots<const COUNT: usize>(&mut self, value: f32, knots: &[f32; COUNT]) {
        let below =
            knots[1..COUNT - 1].iter().map(|&knot| usize::from(knot <= value)).sum::<usize>();
        let along = ((value - knots[below]) / (knots[below + 1] - knots[below])).clamp(0.0, 1.0);
        self.put(below, 1.0 - along);
        self.put(below + 1, along);
        self.next_index += COUNT;
    }
}
