//! A batch of positions as the network reads them.

use std::ops::Range;

use peace_env::{Move, MoveClass, Position, Rank, Seat, View};

use super::Architecture;
use super::features::{
    Encoder, Hand, MOVE_FEATURES, MoveEncoder, Prospects, SEAT_FEATURES, TABLE_FEATURES,
};

/// Pass, flip, and a win, tie, loss or blind attack with each rank.
pub const MOVE_CLASSES: usize = 2 + 4 * Rank::COUNT;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attack {
    Win,
    Tie,
    Loss,
    Blind,
}

/// A class of move without its target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MoveKind {
    Pass,
    Flip,
    /// With the rank of the card that is at stake.
    Attack(Attack, Rank),
}

/// A seat that is still in. A position's rows go in turn order, from the mover.
#[derive(Clone, Debug)]
pub(super) struct Row {
    /// The seat's number.
    pub(super) seat: Seat,
    /// The index of each slot's rank, and a larger number where no card lies face up.
    pub(super) slots: [u8; 3],
}

/// A class of legal move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    /// The class's first move.
    pub(super) mv: Move,
    /// The attacked seat's row within its position; 0 for a pass or a flip.
    pub(super) row: u8,
    /// Below [`MOVE_CLASSES`].
    pub(super) class: u8,
}

/// Where one position lies in the lists of [`Inputs`].
#[derive(Clone, Debug)]
pub(super) struct Span {
    /// The size of the table, counting seats that are out.
    pub(super) players: usize,
    /// Its rows.
    pub(super) rows: Range<usize>,
    /// Its choices; none unless it waits for a move.
    pub(super) choices: Range<usize>,
}

/// Encoded positions. The lists keep their memory from batch to batch.
///
/// Features are padded with zeros to a multiple of 8.
#[derive(Clone, Debug, Default)]
pub(super) struct Inputs {
    /// One for each position.
    pub(super) spans: Vec<Span>,
    /// The features of each position's table.
    pub(super) tables: Vec<[f32; TABLE_FEATURES.next_multiple_of(8)]>,
    /// The rows of all positions.
    pub(super) rows: Vec<Row>,
    /// The features of each row.
    pub(super) seats: Vec<[f32; SEAT_FEATURES.next_multiple_of(8)]>,
    /// The choices of all positions.
    pub(super) choices: Vec<Choice>,
    /// The features of each choice, if the network reads them.
    pub(super) moves: Vec<[f32; MOVE_FEATURES.next_multiple_of(8)]>,
    hands: Vec<Hand>,
    prospects: Vec<Prospects>,
}

impl Inputs {
    /// Forgets every position.
    pub(super) fn clear(&mut self) {
        self.spans.clear();
        self.tables.clear();
        self.rows.clear();
        self.seats.clear();
        self.choices.clear();
        self.moves.clear();
    }

    /// Adds `position` as `architecture` reads it, with only what `view` shows.
    #[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "run-time CPU detection"))]
    pub(super) fn push(&mut self, position: &Position, architecture: Architecture, view: View) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: the CPU has the features that the function is compiled for.
            return unsafe { self.push_avx2(position, architecture, view) };
        }
        self.push_portable(position, architecture, view);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi2,lzcnt,popcnt")]
    fn push_avx2(&mut self, position: &Position, architecture: Architecture, view: View) {
        self.encode(position, architecture, view);
    }

    #[inline(never)]
    fn push_portable(&mut self, position: &Position, architecture: Architecture, view: View) {
        self.encode(position, architecture, view);
    }

    #[inline(always)]
    fn encode(&mut self, real: &Position, architecture: Architecture, view: View) {
        let (first_row, first_choice) = (self.rows.len(), self.choices.len());
        let is_later = !architecture.is_first();
        // Which ranks are still in play is known only by counting.
        let canonical =
            (is_later && view == View::Counted).then(|| real.with_canonical_ranks()).flatten();
        let (position, ranks) =
            canonical.as_ref().map_or((real, &Rank::ALL), |(it, ranks)| (it, ranks));
        let encoder = Encoder::new(position, view, &mut self.hands);
        encoder.write_table(self.tables.push_mut([0.0; _]));
        let (mut row_of, mut victims) = ([0; peace_env::Rules::MAX_PLAYERS], 0);
        for (row, hand) in self.hands.iter_mut().enumerate() {
            encoder.write_seat(hand, row, &mut victims, self.seats.push_mut([0.0; _]));
            row_of[hand.seat.index()] = row as u8;
            self.rows.push(Row { seat: hand.seat, slots: hand.slots });
        }
        real.for_each_class(|class, mv| {
            let (attack, seat, rank) = match class {
                MoveClass::Win(seat, rank) => (Attack::Win, seat, rank),
                MoveClass::Tie(seat, rank) => (Attack::Tie, seat, rank),
                MoveClass::Loss(seat, rank) => (Attack::Loss, seat, rank),
                MoveClass::Blind(seat, rank) => (Attack::Blind, seat, rank),
                _ => {
                    return self.choices.push(Choice {
                        mv,
                        row: 0,
                        class: (mv == Move::Flip).into(),
                    });
                }
            };
            let class = (2 + attack as usize * Rank::COUNT + ranks[rank.index()].index()) as u8;
            self.choices.push(Choice { mv, row: row_of[seat.index()], class });
        });
        if is_later && self.choices.len() > first_choice {
            let encoder = MoveEncoder::new(position, view, &self.hands, &mut self.prospects);
            for choice in &self.choices[first_choice..] {
                encoder.write(choice.kind(), choice.row.into(), self.moves.push_mut([0.0; _]));
            }
        }
        self.spans.push(Span {
            players: position.rules().players(),
            rows: first_row..self.rows.len(),
            choices: first_choice..self.choices.len(),
        });
    }
}

impl Choice {
    #[inline(always)]
    fn kind(self) -> MoveKind {
        const ATTACKS: [Attack; 4] = [Attack::Win, Attack::Tie, Attack::Loss, Attack::Blind];
        match usize::from(self.class).checked_sub(2) {
            Some(it) => MoveKind::Attack(ATTACKS[it / Rank::COUNT], Rank::ALL[it % Rank::COUNT]),
            None if self.class == 0 => MoveKind::Pass,
            None => MoveKind::Flip,
        }
    }
}
