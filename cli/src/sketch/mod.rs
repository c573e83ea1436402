//! A position as somebody at a real table knows it: piles may be given by their size alone.

mod partial_pile;
mod short_form;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use peace_agents::{Budget, analyze};
use peace_env::{
    Card, Move, Position, PositionError, Rank, Rng, Rules, Seat, SeatSetup, Setup, Zone,
};
use peace_models::Model;
use serde::Deserialize;

use partial_pile::PartialPile;

/// How many ways of filling in the piles are tried, as the budget allows.
const SAMPLES: std::ops::RangeInclusive<u32> = 8..=400;
const SIMS_A_SAMPLE: u32 = 250;
const MILLIS_A_SAMPLE: u32 = 2;

/// It has the keys of a position, and a complete position is a sketch too.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(expecting = "a position")]
pub(crate) struct Sketch {
    #[serde(default)]
    rules: Rules,
    turn: Seat,
    #[serde(default)]
    passes: u32,
    /// By default, all the cards that are nowhere else.
    main: Option<usize>,
    /// By default none, or all that are nowhere else if a deck is given by size and `main` is 0.
    casualties: Option<PartialPile>,
    seats: Vec<SeatSketch>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a seat with a zone")]
struct SeatSketch {
    zone: Zone,
    #[serde(default)]
    deck: PartialPile,
    next_deck: Option<PartialPile>,
    decks_left: Option<usize>,
    place: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum SketchError {
    #[error("the table holds {given} cards, but the game has only {total}")]
    TooManyCards { given: usize, total: usize },
    #[error(transparent)]
    Position(#[from] PositionError),
}

/// An analysis, averaged over what the piles could hold.
#[derive(Clone, Debug)]
pub(crate) struct Estimate {
    /// One way to fill the piles in. Its zones and sizes are those of every other way.
    pub(crate) position: Position,
    /// Every legal move with its chance to win, best first.
    pub(crate) moves: Vec<(Move, f64)>,
    pub(crate) win_chances: Vec<f64>,
    pub(crate) exact: bool,
    /// 1 for a complete position.
    pub(crate) samples: usize,
}

impl Estimate {
    /// Of a complete position.
    pub(crate) fn of(
        position: Position,
        model: &Arc<Model>,
        budget: Budget,
        rng: &mut Rng,
    ) -> Self {
        let analysis = analyze(&position, model, budget, rng);
        let moves = analysis.moves.iter().map(|value| (value.mv, value.win_probability)).collect();
        Self {
            position,
            moves,
            win_chances: analysis.win_chances,
            exact: analysis.exact,
            samples: 1,
        }
    }
}

impl Sketch {
    /// Reads JSON or the short form. JSON may wrap the position, as a request to a bot does.
    pub(crate) fn parse(text: &str) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Wrapped<T> {
            position: T,
        }
        // Text that is pasted from a message often comes in a Markdown fence.
        let fenced = text.trim().strip_prefix("```").and_then(|text| text.strip_suffix("```"));
        let text = fenced.map_or(text, |inside| inside.strip_prefix("json").unwrap_or(inside));
        if !text.trim_start().starts_with(['{', '[']) {
            return short_form::parse(text);
        }
        let is_game = serde_json::from_str::<HashMap<String, serde::de::IgnoredAny>>(text)
            .is_ok_and(|keys| {
                keys.contains_key("format")
                    && !keys.contains_key("position")
                    && !keys.contains_key("seats")
            });
        anyhow::ensure!(!is_game, "this is no position; `peace review` judges a whole game");
        Ok(match serde_json::from_str::<Wrapped<serde::de::IgnoredAny>>(text) {
            Ok(_) => serde_json::from_str::<Wrapped<Self>>(text)?.position,
            Err(_) => serde_json::from_str(text)?,
        })
    }

    /// The whole of `budget` is shared between the samples.
    pub(crate) fn analyze(
        &self,
        model: &Arc<Model>,
        budget: Budget,
        rng: &mut Rng,
    ) -> Result<Estimate, SketchError> {
        let position = self.fill_in(rng)?;
        if self.piles().all(|pile| pile.unknown == 0) && self.unlisted_casualties()? == 0 {
            return Ok(Estimate::of(position, model, budget, rng));
        }
        let (samples, budget) = divide(budget);
        // The legal moves depend on the zones alone, so every sample has the same.
        let moves = position.legal_moves().iter();
        let mut outcomes: Vec<_> = moves.map(|mv| (mv, vec![0.0; self.seats.len()])).collect();
        for _ in 0..samples {
            let analysis = analyze(&self.fill_in(rng)?, model, budget, rng);
            for value in &analysis.moves {
                let outcome = outcomes.iter_mut().find(|(mv, _)| *mv == value.mv);
                let means = outcome.into_iter().flat_map(|(_, means)| means);
                for (mean, chance) in means.zip(&value.win_chances) {
                    *mean += chance / f64::from(samples);
                }
            }
        }
        let mover = self.turn.index();
        outcomes.sort_by(|a, b| b.1[mover].total_cmp(&a.1[mover]));
        Ok(Estimate {
            position,
            moves: outcomes.iter().map(|(mv, chances)| (*mv, chances[mover].min(1.0))).collect(),
            win_chances: outcomes
                .into_iter()
                .next()
                .map(|(_, chances)| chances)
                .unwrap_or_default(),
            exact: false,
            samples: samples as usize,
        })
    }

    /// Deals the unknown cards at random from those that are not accounted for.
    fn fill_in(&self, rng: &mut Rng) -> Result<Position, SketchError> {
        let (elsewhere, unlisted) = (self.cards_elsewhere()?, self.unlisted_casualties()?);
        let mut pool = Rank::ALL.repeat(4 * self.rules.decks());
        let face_up = self.seats.iter().flat_map(|seat| seat.zone.face_up().map(|(_, rank)| rank));
        for card in face_up.chain(self.piles().flat_map(|pile| pile.known.iter().copied())) {
            let too_often =
                PositionError::RankTooOften { rank: card, limit: 4 * self.rules.decks() };
            pool.swap_remove(pool.iter().position(|&other| other == card).ok_or(too_often)?);
        }
        let mut fill = |pile: &PartialPile| {
            let dealt = (0..pile.unknown).map(|_| pool.swap_remove(rng.below(pool.len())));
            pile.known.iter().copied().chain(dealt).collect()
        };
        let mut setup = Setup::default();
        (setup.rules, setup.turn, setup.passes) = (self.rules, self.turn, self.passes);
        setup.main = self.main.unwrap_or(elsewhere);
        setup.casualties =
            fill(self.casualties.as_ref().unwrap_or(&PartialPile::of_size(unlisted)));
        for sketch in &self.seats {
            let mut seat = SeatSetup::new(sketch.zone);
            (seat.deck, seat.next_deck) =
                (fill(&sketch.deck), sketch.next_deck.as_ref().map(&mut fill));
            (seat.decks_left, seat.place) = (sketch.decks_left, sketch.place);
            setup.seats.push(seat);
        }
        Ok(Position::try_from(&setup)?)
    }

    fn piles(&self) -> impl Iterator<Item = &PartialPile> {
        let decks = self.seats.iter().flat_map(|seat| seat.next_deck.iter().chain([&seat.deck]));
        decks.chain(&self.casualties)
    }

    /// The cards that are in no zone and no given pile.
    fn cards_elsewhere(&self) -> Result<usize, SketchError> {
        let held = |seat: &SeatSketch| 3 - seat.zone.count(Card::Empty);
        let in_piles: usize = self.piles().map(|pile| pile.known.len() + pile.unknown).sum();
        let given = in_piles + self.seats.iter().map(held).sum::<usize>();
        let total = 52 * self.rules.decks();
        total.checked_sub(given).ok_or(SketchError::TooManyCards { given, total })
    }

    fn unlisted_casualties(&self) -> Result<usize, SketchError> {
        let by_size = self.piles().any(|pile| pile.by_size);
        let implied = by_size && self.main == Some(0) && self.casualties.is_none();
        if implied { self.cards_elsewhere() } else { Ok(0) }
    }
}

/// The number of samples, and the budget of each.
fn divide(budget: Budget) -> (u32, Budget) {
    let samples = |all: u32, each: u32| (all / each).clamp(*SAMPLES.start(), *SAMPLES.end());
    match budget {
        Budget::Sims(sims) => {
            let samples = samples(sims, SIMS_A_SAMPLE);
            (samples, Budget::Sims(sims.div_ceil(samples)))
        }
        Budget::Millis(millis) => {
            let samples = samples(millis, MILLIS_A_SAMPLE);
            (samples, Budget::Millis(millis.div_ceil(samples)))
        }
        other => (*SAMPLES.start(), other),
    }
}
