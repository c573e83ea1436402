//! The `greedy` baseline.

use peace_env::{Agent, AgentError, Move, Position, RankSet, Rng};

/// Takes the highest card that it beats outright; else flips, else passes, else moves at random.
#[derive(Clone, Copy, Debug, Default)]
pub struct Greedy;

impl Greedy {
    /// `None` unless the position waits for a move.
    #[inline]
    pub(crate) fn pick(position: &Position, rng: &mut Rng) -> Option<Move> {
        let legal = |mv: &Move| position.check(*mv).is_ok();
        Self::best_win(position, rng)
            .filter(legal)
            .or_else(|| [Move::Flip, Move::Pass].into_iter().find(legal))
            .or_else(|| position.legal_moves().sample(rng))
    }

    #[inline]
    fn best_win(position: &Position, rng: &mut Rng) -> Option<Move> {
        let mine = position[position.turn()].zone();
        let opponents = position.rules().seats_from(position.turn()).skip(1);
        let showing = opponents
            .clone()
            .fold(RankSet::default(), |ranks, seat| ranks | position[seat].zone().ranks());
        let prize = (showing & mine.victims()).highest()?;
        let targets = || {
            opponents.clone().flat_map(move |seat| {
                let cards = position[seat].zone().face_up();
                cards.filter(move |&(_, rank)| rank == prize).map(move |(slot, _)| (seat, slot))
            })
        };
        let (seat, slot) = targets().nth(rng.below(targets().count()))?;
        let (from, _) = mine.face_up().find(|(_, rank)| rank.beats(prize))?;
        Some(Move::Attack { from, seat, slot })
    }
}

impl Agent for Greedy {
    fn name(&self) -> String {
        "greedy".into()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        Self::pick(position, rng).ok_or_else(crate::no_move)
    }
}
