//! How an agent plays.

use peace_env::{Move, MoveClass, Position, Seat};
use serde::{Deserialize, Serialize};

use crate::stats::add_each;

#[derive(Clone, Copy)]
enum Count {
    Passes,
    Flips,
    LateFlips,
    MainPileAtFlips,
    SureWins,
    TiesSought,
    ThrownAway,
    BlindAttacks,
    AttacksWithChoice,
    OnNext,
    OnPrevious,
    OnLeader,
    OnWeakest,
    Nanos,
}

/// The sums behind a [`Style`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StyleCounts([u64; Count::Nanos as usize + 1]);

/// An agent's habits. A share or mean of nothing is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Style {
    /// Moves a game.
    pub moves: f64,
    /// Attacks a game with a card that beats its target.
    pub sure_wins: f64,
    /// Attacks a game on an equal card.
    pub ties_sought: f64,
    /// Attacks a game with a card that loses.
    pub thrown_away: f64,
    /// Attacks a game with the face-down card.
    pub blind_attacks: f64,
    /// Passes a game.
    pub passes: f64,
    /// Flips a game.
    pub flips: f64,
    /// The mean size of the main pile at a flip.
    pub main_pile_at_flip: Option<f64>,
    /// The share of flips made after the main pile was gone.
    pub late_flips: Option<f64>,
    /// Of the attacks made with three or more players in, the share on the next player.
    pub attacks_on_next: Option<f64>,
    /// The share of those on the previous player.
    pub attacks_on_previous: Option<f64>,
    /// The share of those on an opponent with the most cards.
    pub attacks_on_leader: Option<f64>,
    /// The share of those on an opponent with the fewest cards.
    pub attacks_on_weakest: Option<f64>,
    /// The mean time of a move, which shares a batch's time equally. It depends on the machine.
    pub seconds_per_move: Option<f64>,
}

impl StyleCounts {
    /// Counts `mv`, which the seat to move in `position` took `nanos` to choose.
    pub(crate) fn note(&mut self, position: &Position, mv: Move, nanos: u64) {
        let (kind, target) = match position.class_of(mv) {
            Some(MoveClass::Pass) => (Count::Passes, None),
            Some(MoveClass::Flip) => {
                self.add(Count::LateFlips, position.main_pile() == 0);
                self.add(Count::MainPileAtFlips, position.main_pile() as u64);
                (Count::Flips, None)
            }
            Some(MoveClass::Win(seat, _)) => (Count::SureWins, Some(seat)),
            Some(MoveClass::Tie(seat, _)) => (Count::TiesSought, Some(seat)),
            Some(MoveClass::Loss(seat, _)) => (Count::ThrownAway, Some(seat)),
            Some(MoveClass::Blind(seat, _)) => (Count::BlindAttacks, Some(seat)),
            _ => return,
        };
        self.add(kind, true);
        self.add(Count::Nanos, nanos);
        if let Some(target) = target.filter(|_| position.players_in() > 2) {
            self.note_target(position, target);
        }
    }

    fn note_target(&mut self, position: &Position, target: Seat) {
        let (mut next, mut previous) = (None, None);
        let (mut fewest, mut most) = (usize::MAX, 0);
        for seat in position.rules().seats_from(position.turn()).skip(1) {
            if position[seat].is_in() {
                (next, previous) = (next.or(Some(seat)), Some(seat));
                let cards = position[seat].cards();
                (fewest, most) = (fewest.min(cards), most.max(cards));
            }
        }
        self.add(Count::AttacksWithChoice, true);
        self.add(Count::OnNext, next == Some(target));
        self.add(Count::OnPrevious, previous == Some(target));
        self.add(Count::OnLeader, position[target].cards() == most);
        self.add(Count::OnWeakest, position[target].cards() == fewest);
    }

    fn add(&mut self, count: Count, amount: impl Into<u64>) {
        self.0[count as usize] += amount.into();
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        add_each(&mut self.0, &other.0);
    }

    /// The figures, if these are the counts of `games` games.
    pub(crate) fn style(&self, games: u64) -> Style {
        use Count::*;
        let total = |count: Count| self.0[count as usize] as f64;
        let a_game = |count| total(count) / games.max(1) as f64;
        let per = |count, whole: f64| (whole > 0.0).then(|| total(count) / whole);
        let kinds = [Passes, Flips, SureWins, TiesSought, ThrownAway, BlindAttacks];
        let moves: f64 = kinds.into_iter().map(total).sum();
        Style {
            moves: moves / games.max(1) as f64,
            sure_wins: a_game(SureWins),
            ties_sought: a_game(TiesSought),
            thrown_away: a_game(ThrownAway),
            blind_attacks: a_game(BlindAttacks),
            passes: a_game(Passes),
            flips: a_game(Flips),
            main_pile_at_flip: per(MainPileAtFlips, total(Flips)),
            late_flips: per(LateFlips, total(Flips)),
            attacks_on_next: per(OnNext, total(AttacksWithChoice)),
            attacks_on_previous: per(OnPrevious, total(AttacksWithChoice)),
            attacks_on_leader: per(OnLeader, total(AttacksWithChoice)),
            attacks_on_weakest: per(OnWeakest, total(AttacksWithChoice)),
            seconds_per_move: per(Nanos, moves * 1e9),
        }
    }
}
