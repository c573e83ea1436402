//! The habits that a move can show.
//!
//! Stored models depend on each habit and its place in the list.

use peace_env::{Move, MoveClass, Position, Rank, RankSet, Seat};

/// The number of habits.
pub const HABITS: usize = 24;

/// The last habits tell one capture from another, so only a capture can show or lack them.
pub(super) const OF_CAPTURES: u32 = (1 << HABITS) - (1 << 17);
pub(super) const CAPTURE: u32 = 1 << 3;

/// Calls `visit` with each class of legal move, its first move, and a bit for each habit it shows.
pub fn for_each_habits(position: &Position, mut visit: impl FnMut(MoveClass, Move, u32)) {
    let view = MoversView::new(position);
    position.for_each_class(|class, mv| visit(class, mv, view.habits(class)));
}

/// What the habits ask about a position.
struct MoversView<'a> {
    position: &'a Position,
    mine: RankSet,
    /// The rivals' ranks that the mover can take.
    prey: RankSet,
    can_flip: bool,
    is_ahead: bool,
    /// The most and the fewest cards that a rival holds.
    most_cards: usize,
    fewest_cards: usize,
    /// The rivals who move next and last.
    neighbours: [Seat; 2],
}

impl<'a> MoversView<'a> {
    fn new(position: &'a Position) -> Self {
        let (mover, me) = (position.turn(), &position[position.turn()]);
        let (mut shown, mut most_cards, mut fewest_cards) = (RankSet::default(), 0, usize::MAX);
        let (mut next, mut last) = (None, mover);
        for seat in position.rules().seats_from(mover).skip(1).filter(|&it| position[it].is_in()) {
            let cards = position[seat].cards();
            shown = shown | position[seat].zone().ranks();
            (most_cards, fewest_cards) = (most_cards.max(cards), fewest_cards.min(cards));
            (next, last) = (next.or(Some(seat)), seat);
        }
        Self {
            position,
            mine: me.zone().ranks(),
            prey: shown & me.zone().victims(),
            can_flip: me.zone().face_down().is_some(),
            is_ahead: me.cards() > most_cards,
            most_cards,
            fewest_cards,
            neighbours: [next.unwrap_or(mover), last],
        }
    }

    fn habits(&self, class: MoveClass) -> u32 {
        let has_prey = !self.prey.is_empty();
        let (is_low, is_honour) = (|rank: Rank| rank.beats(Rank::Ace), |rank| rank >= Rank::King);
        let bit = |place: u32, is_shown: bool| u32::from(is_shown) << place;
        // The first habit is the obvious move: the highest capture, or else a flip, or else a pass.
        match class {
            MoveClass::Pass => {
                bit(0, !has_prey && !self.can_flip)
                    | bit(1, true)
                    | bit(6, has_prey)
                    | bit(14, self.is_ahead)
            }
            MoveClass::Tie(_, rank) => bit(4, true) | bit(8, has_prey) | bit(15, is_honour(rank)),
            MoveClass::Loss(_, rank) => bit(5, true) | bit(9, has_prey) | bit(16, is_low(rank)),
            MoveClass::Win(seat, rank) => {
                let (owner, is_highest) = (&self.position[seat], self.prey.highest() == Some(rank));
                bit(0, is_highest)
                    | CAPTURE
                    | bit(10, !(rank.victims() & self.mine).is_empty())
                    | bit(11, is_honour(rank))
                    | bit(12, is_low(rank))
                    | bit(13, (Rank::Five..=Rank::Ten).contains(&rank))
                    | bit(17, is_highest)
                    | bit(18, self.prey.bits().trailing_zeros() as usize == rank.index())
                    | bit(19, owner.cards() == self.most_cards)
                    | bit(20, owner.cards() == self.fewest_cards)
                    | bit(21, seat == self.neighbours[0])
                    | bit(22, seat == self.neighbours[1])
                    | bit(23, self.mine.highest().is_some_and(|best| rank.beats(best)))
            }
            _ => bit(0, !has_prey && class == MoveClass::Flip) | bit(2, true) | bit(7, has_prey),
        }
    }
}
