//! Moves, their notation and their action numbers.

use std::fmt;
use std::str::FromStr;

use crate::notation::{ParseError, serde_as_text};
use crate::{Rules, Seat, Slot};

/// A turn, written `pass`, `flip` or like `ax2b`: my slot `a` attacks seat 2's slot `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    /// Do nothing.
    Pass,
    /// Turn the face-down card up.
    Flip,
    /// Start a battle.
    Attack {
        /// The attacker's slot.
        from: Slot,
        /// The defender.
        seat: Seat,
        /// The defender's slot.
        slot: Slot,
    },
}

impl Move {
    /// The action number when `mover` makes this move.
    ///
    /// `None` if a seat is not at the table or the mover attacks itself.
    #[inline]
    pub fn to_action(self, mover: Seat, rules: Rules) -> Option<usize> {
        match self {
            Move::Pass => Some(0),
            Move::Flip => Some(1),
            Move::Attack { from, seat, slot } => {
                let players = rules.players();
                if seat == mover || seat.max(mover).index() >= players {
                    return None;
                }
                let distance = (seat.index() + players - mover.index()) % players;
                Some(2 + 9 * (distance - 1) + 3 * slot.index() + from.index())
            }
        }
    }

    /// The move that `action` means for `mover`, or `None` if either is out of range.
    #[inline]
    pub fn from_action(action: usize, mover: Seat, rules: Rules) -> Option<Move> {
        match action {
            _ if action >= rules.actions() || mover.index() >= rules.players() => None,
            0 => Some(Move::Pass),
            1 => Some(Move::Flip),
            _ => {
                let attack = action - 2;
                Some(Move::Attack {
                    from: Slot::ALL[attack % 3],
                    seat: rules.seat_after(mover, attack / 9 + 1),
                    slot: Slot::ALL[attack / 3 % 3],
                })
            }
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Move::Pass => f.pad("pass"),
            Move::Flip => f.pad("flip"),
            Move::Attack { from, seat, slot } => f.pad(&format!("{from}x{seat}{slot}")),
        }
    }
}

impl FromStr for Move {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let compact = text.split_whitespace().collect::<String>().to_ascii_lowercase();
        match compact.as_str() {
            "pass" => Ok(Move::Pass),
            "flip" => Ok(Move::Flip),
            attack => parse_attack(attack).ok_or_else(|| {
                let expected = "a move (pass, flip, or an attack such as ax2b)";
                ParseError::new(text, expected, |symbol| symbol.is_ascii_alphanumeric())
            }),
        }
    }
}

fn parse_attack(text: &str) -> Option<Move> {
    let mut characters = text.chars();
    let from = Slot::from_letter(characters.next()?)?;
    let slot = Slot::from_letter(characters.next_back()?)?;
    let number = characters.as_str().strip_prefix('x').filter(|rest| !rest.starts_with('+'))?;
    Some(Move::Attack { from, seat: Seat(number.parse().ok()?), slot })
}

serde_as_text!(Move);
