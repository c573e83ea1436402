//! What a move does, in terms of the cards on the table. Outcomes are found by trying the move.

use peace_env::{
    Card, Destination, Event, Move, MoveClass, Pile, Position, Rank, Seat, Source, Status,
};

use crate::narration::Narrator;
use crate::narration::words::{card, cards};

/// Chains of ties that are less likely than this cannot change a whole percent.
const NEGLIGIBLE: f64 = 1e-4;

/// With more possible ranks than this, odds say more than a list.
const MOST_RANKS_LISTED: usize = 4;

/// `mv` is legal and of `class`, and `narrator` speaks to the player to move.
pub(super) fn of(position: &Position, narrator: &Narrator, mv: Move, class: MoveClass) -> String {
    let (mut after, mut events) = (position.clone(), Vec::new());
    if let Err(cause) = after.begin(mv, |event| events.push(event)) {
        return narrator.refusal(position, cause);
    }
    let tried = Tried { before: position, after, events, narrator };
    match class {
        MoveClass::Win(seat, rank) => tried.win(seat, rank),
        MoveClass::Tie(seat, rank) => tried.tie(seat, rank),
        MoveClass::Loss(seat, rank) => tried.loss(seat, rank),
        MoveClass::Blind(seat, rank) => format!(
            "Your face-down card wins against {} {} {} of the time.",
            narrator.whose(seat),
            card(rank),
            share(tried.battle_odds())
        ),
        MoveClass::Flip => tried.flip(),
        _ => tried.pass(),
    }
}

/// A move made as far as the first card that it turns up.
struct Tried<'a> {
    before: &'a Position,
    after: Position,
    events: Vec<Event>,
    narrator: &'a Narrator,
}

impl Tried<'_> {
    fn win(&self, seat: Seat, theirs: Rank) -> String {
        let (name, mut text) = (self.narrator.name(seat), String::new());
        for event in &self.events {
            match *event {
                Event::BattleWon { winner, to, .. } => {
                    let fate = match to {
                        Destination::Deck => "joins your deck",
                        Destination::NextDeck => "joins your next deck",
                        Destination::Casualties => "leaves the game",
                    };
                    let (mine, theirs) = (card(winner.card), card(theirs));
                    text = format!("Your {mine} beats {name}'s {theirs}, which {fate}.");
                }
                Event::WentOut { .. } => return format!("{text} That puts {name} out."),
                Event::LeftEmpty { .. } => text += &format!(" {name} cannot replace it."),
                _ => {}
            }
        }
        let threatened = self.before[self.before.turn()].zone().ranks() & theirs.victims();
        if !threatened.is_empty() {
            text += &format!(" Left there, it could take your {}.", cards(threatened.iter(), "or"));
        }
        text
    }

    fn tie(&self, seat: Seat, rank: Rank) -> String {
        let stake = match self.before.main_pile() {
            0..=2 => "",
            _ => ", and its winner takes at least three cards instead of one",
        };
        format!(
            "Your {0} ties with {1} {0}. You win that battle {2} of the time{stake}.",
            card(rank),
            self.narrator.whose(seat),
            share(self.battle_odds())
        )
    }

    fn loss(&self, seat: Seat, mine: Rank) -> String {
        let gives_up = format!("You give up your {} to {}", card(mine), self.narrator.name(seat));
        let (Status::Card(draw), Some(possible)) =
            (self.after.status(), self.after.possible_cards())
        else {
            return format!(
                "{gives_up} and cannot replace it, but your other cards stay as they are."
            );
        };
        let source = if draw.from == Source::MainPile { "the main pile" } else { "your deck" };
        match few_ranks(possible) {
            Some(ranks) => format!("{gives_up} and draw the {ranks} from {source} instead."),
            None => format!(
                "{gives_up} and draw from {source} instead, where {} of the cards are higher.",
                share(chance(possible, |rank| rank > mine))
            ),
        }
    }

    fn flip(&self) -> String {
        let unseen = self.before.unseen();
        let is = few_ranks(unseen).map(|ranks| format!(" is the {ranks}, and")).unwrap_or_default();
        let odds = |(_, theirs): &(Seat, Rank)| chance(unseen, |rank| rank.beats(*theirs));
        // Name the highest card that it is likely to beat, or else the likeliest one.
        let likely =
            self.targets().filter(|target| odds(target) >= 0.5).max_by_key(|&(_, rank)| rank);
        match likely.or_else(|| self.targets().max_by(|a, b| odds(a).total_cmp(&odds(b)))) {
            Some(target @ (seat, rank)) => format!(
                "Your face-down card{is} beats {} {} {} of the time.",
                self.narrator.whose(seat),
                card(rank),
                share(odds(&target))
            ),
            None => format!("Your face-down card{is} has nothing to attack yet."),
        }
    }

    fn pass(&self) -> String {
        let zone = self.before[self.before.turn()].zone();
        let mine = cards(zone.ranks().iter(), "and");
        let beaten = self.targets().filter(|&(_, rank)| zone.victims().contains(rank));
        let mut text = match beaten.max_by_key(|&(_, rank)| rank) {
            Some((seat, rank)) => {
                format!(
                    "You could take {} {}, but that can wait.",
                    self.narrator.whose(seat),
                    card(rank)
                )
            }
            None if mine.is_empty() => "You have no face-up card that could be attacked.".into(),
            None => format!("With your {mine} you beat no card that is showing."),
        };
        if zone.count(Card::FaceDown) > 0 {
            text += " Your face-down card is safe for as long as it stays down.";
        }
        if self.after.check(Move::Pass).is_err() {
            text += &format!(" {} then has to act.", self.narrator.name(self.after.turn()));
        }
        text
    }

    /// The opposing face-up cards.
    fn targets(&self) -> impl Iterator<Item = (Seat, Rank)> {
        let opponents = self.before.rules().seats_from(self.before.turn()).skip(1);
        opponents.flat_map(|seat| self.before[seat].zone().ranks().iter().map(move |r| (seat, r)))
    }

    /// The chance that the mover wins the battle that the move began.
    fn battle_odds(&self) -> f64 {
        let mut outcomes = Outcomes { mover: self.before.turn(), won: 0.0, lost: 0.0 };
        outcomes.follow(&self.after, self.events.iter().find_map(battle_winner), 1.0);
        outcomes.won / (outcomes.won + outcomes.lost)
    }
}

/// The summed chances of the ways in which a battle ends.
struct Outcomes {
    mover: Seat,
    won: f64,
    lost: f64,
}

impl Outcomes {
    fn follow(&mut self, position: &Position, winner: Option<Seat>, chance: f64) {
        match (winner, position.possible_cards()) {
            (Some(winner), _) if winner == self.mover => self.won += chance,
            (Some(_), _) => self.lost += chance,
            (None, Some(possible)) if chance > NEGLIGIBLE => {
                for (card, odds) in possible.odds() {
                    let (mut next, mut winner) = (position.clone(), None);
                    if next.reveal(card, |event| winner = winner.or(battle_winner(&event))).is_ok()
                    {
                        self.follow(&next, winner, chance * odds);
                    }
                }
            }
            (None, _) => {}
        }
    }
}

fn battle_winner(event: &Event) -> Option<Seat> {
    match event {
        Event::BattleWon { winner, .. } => Some(winner.seat),
        _ => None,
    }
}

fn chance(pile: &Pile, wanted: impl Fn(Rank) -> bool) -> f64 {
    pile.cards().filter(|&rank| wanted(rank)).count() as f64 / pile.len() as f64
}

fn few_ranks(pile: &Pile) -> Option<String> {
    let ranks = || pile.odds().map(|(rank, _)| rank);
    (ranks().count() <= MOST_RANKS_LISTED).then(|| cards(ranks(), "or"))
}

fn share(chance: f64) -> String {
    format!("{:.0}%", 100.0 * chance)
}
