//! A real game: a position, and the shuffled cards that nobody has seen.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::notation::format_tag;
use crate::{Cards, Event, IllegalMove, Move, Pile, Position, Rank, Rng, Rules, Setup, Source};

/// A game in play. Its clones, and its serialised form, go on with the same cards.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "SavedGame", into = "SavedGame")]
pub struct Game {
    position: Position,
    /// Each seat's face-down card, until it is turned.
    face_down: SmallVec<[Option<Rank>; 16]>,
    /// The top card is last.
    main_pile: SmallVec<[Rank; 128]>,
    /// Picks the cards drawn from reinforcement decks.
    rng: Rng,
}

impl Game {
    /// Shuffles and deals with `rng`, such as [`Rng::for_cards`].
    pub fn new(rules: Rules, mut rng: Rng) -> Self {
        let mut cards = SmallVec::new();
        for _ in 0..4 * rules.decks() {
            cards.extend_from_slice(&Rank::ALL);
        }
        rng.shuffle(&mut cards);
        let unseen = cards.len() - 2 * rules.players();
        let position = Position::opening(rules, cards[unseen..].as_chunks().0.iter().copied());
        cards.truncate(unseen);
        Self::lay_out(position, cards, rng)
    }

    /// Goes on from `position`, with its unseen cards shuffled by `rng`.
    ///
    /// A move that is under way is finished first.
    pub fn from_position(position: Position, mut rng: Rng) -> Self {
        let mut cards: SmallVec<_> = position.unseen().cards().collect();
        rng.shuffle(&mut cards);
        let mut game = Self::lay_out(position, cards, rng);
        game.turn_cards(&mut |_| {});
        game
    }

    /// Deals the face-down cards from the top of `unseen`, and keeps the rest as the main pile.
    fn lay_out(position: Position, mut unseen: SmallVec<[Rank; 128]>, rng: Rng) -> Self {
        let zones = position.players().iter().map(|player| player.zone());
        let face_down = zones.map(|zone| zone.face_down().and_then(|_| unseen.pop())).collect();
        Self { position, face_down, main_pile: unseen, rng }
    }

    /// A copy with the unseen cards reshuffled, so that searching it shows nothing of the future.
    pub fn fork(&self, rng: Rng) -> Self {
        Self::from_position(self.position.clone(), rng)
    }

    /// What the table knows.
    #[inline]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Makes a whole move. An illegal one changes nothing.
    #[inline]
    pub fn play(&mut self, mv: Move) -> Result<(), IllegalMove> {
        self.play_with(mv, |_| {})
    }

    /// Like [`Game::play`], and `listen` hears what happens.
    #[inline]
    pub fn play_with(
        &mut self,
        mv: Move,
        mut listen: impl FnMut(Event),
    ) -> Result<(), IllegalMove> {
        self.position.begin(mv, &mut listen)?;
        self.turn_cards(&mut listen);
        Ok(())
    }

    #[inline]
    fn turn_cards(&mut self, listen: &mut impl FnMut(Event)) {
        while let Some(draw) = self.position.draw {
            let card = match draw.from {
                Source::FaceDown => self.face_down[draw.seat.index()].take(),
                Source::MainPile => self.main_pile.pop(),
                Source::Deck => self.position[draw.seat].deck().sample(&mut self.rng),
            };
            let card = card.expect("the rules only ask for cards that exist");
            self.position.turn_up(draw, card, listen);
        }
    }
}

format_tag!("peace-game/1");

#[derive(Serialize, Deserialize)]
struct SavedGame {
    format: Format,
    position: Setup,
    /// The face-down cards by seat, then the main pile from the top.
    hidden: Cards,
    rng: Rng,
}

impl From<Game> for SavedGame {
    fn from(game: Game) -> Self {
        let hidden = game.face_down.iter().flatten().chain(game.main_pile.iter().rev());
        Self {
            format: Format,
            position: game.position.to_setup().expect("a game never stops in the middle of a move"),
            hidden: hidden.copied().collect(),
            rng: game.rng,
        }
    }
}

impl TryFrom<SavedGame> for Game {
    type Error = String;

    fn try_from(saved: SavedGame) -> Result<Self, String> {
        let position = saved.position.to_position_or_end().map_err(|error| error.to_string())?;
        let mut hidden = saved.hidden.to_vec();
        hidden.sort_unstable();
        if !hidden.into_iter().eq(Pile::cards(position.unseen())) {
            return Err("the hidden cards are not the position's unseen cards".into());
        }
        Ok(Self::lay_out(position, saved.hidden.iter().rev().copied().collect(), saved.rng))
    }
}
