//! What came of one deal.

use peace_agents::bot::Fault;
use peace_env::{Record, Seat};
use serde::{Deserialize, Serialize};

use crate::{CostlyMove, StyleCounts};

/// One deal, played from every seat. Apart from the times in `styles`, it is the same on any
/// number of threads and in any batch.
///
/// Its lists are by *entrant*: entrant `e` plays game `g` of the deal from seat
/// `(e + g) % players`. In a match of one agent against a table, that agent is entrant 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DealResult {
    /// The deal's number in its match, from 0.
    pub number: u64,
    /// Each entrant's index in [`Match::agents`](crate::Match::agents).
    pub lineup: Vec<usize>,
    /// As many games as there are seats.
    pub games: Vec<GameResult>,
    /// How each entrant played, over all the games.
    pub styles: Vec<StyleCounts>,
}

/// One game of a [`DealResult`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameResult {
    /// Each entrant's place as scored (1 won).
    pub places: Vec<usize>,
    /// The number of moves made.
    pub turns: u64,
    /// By how much the cards raised each entrant's chance to win, if the match measures luck.
    pub luck: Option<Vec<f64>>,
    /// The bots that broke the protocol.
    pub forfeits: Vec<Forfeit>,
    /// Each seat's costliest move, if the match looks for them.
    pub costly_moves: Vec<CostlyMove>,
    /// The whole game, if the match keeps records.
    pub record: Option<Record>,
}

/// A game that a bot lost by breaking the protocol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Forfeit {
    /// The bot's index among the agents.
    pub agent: usize,
    /// The game's number, from 1.
    pub game: u64,
    /// Where the bot sat.
    pub seat: Seat,
    /// What it did.
    pub fault: Fault,
}

impl Forfeit {
    /// Whether both are of one agent and kind.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (self.agent, self.fault.kind) == (other.agent, other.fault.kind)
    }

    /// Adds `more`, keeping the earliest of each agent and kind, so that memory stays bounded.
    pub(crate) fn keep_examples<'a>(
        kept: &mut Vec<Self>,
        more: impl IntoIterator<Item = &'a Self>,
    ) {
        const EXAMPLES: usize = 3;
        for forfeit in more {
            let when = |forfeit: &Self| (forfeit.game, forfeit.seat);
            kept.insert(kept.partition_point(|old| when(old) < when(forfeit)), forfeit.clone());
            let mut alike = 0;
            kept.retain(|old| {
                alike += usize::from(old.is_like(forfeit));
                !old.is_like(forfeit) || alike <= EXAMPLES
            });
        }
    }
}

/// Adds `record` to JSON Lines.
pub(crate) fn write_record(lines: &mut Vec<u8>, record: &Record) {
    serde_json::to_writer(&mut *lines, record).expect("a record can be written");
    lines.push(b'\n');
}
