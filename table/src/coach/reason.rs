//! A sentence for each point in a move's favour.

use peace_env::{Destination, Position};

use super::point::Point;
use crate::narration::Narrator;
use crate::narration::words::{card, cards};

/// `narrator` speaks to the player to move in `position`.
pub(super) fn sentence(point: Point, position: &Position, narrator: &Narrator) -> String {
    let name = |seat| narrator.name(seat);
    let held = |seat, rank| format!("{} {}", narrator.whose(seat), card(rank));
    let instead = |other| format!("If you chose to {}", narrator.describe(position, other));
    match point {
        Point::WinsGame => "That wins the game.".into(),
        Point::ForcesWin => "From there you can win, whatever is played or drawn.".into(),
        Point::Takes { mine, seat, theirs, to } => {
            let fate = match to {
                Destination::Deck => "joins your deck",
                Destination::NextDeck => "joins your next deck",
                Destination::Casualties => "leaves the game",
            };
            format!("Your {} beats {}, which {fate}.", card(mine), held(seat, theirs))
        }
        Point::PutsOut(seat) => format!("That puts {} out.", name(seat)),
        Point::LeavesGap(seat) => format!("{} cannot replace it.", name(seat)),
        Point::Saves(mine) => {
            format!("Left there, it could take your {}.", cards(mine.iter(), "or"))
        }
        Point::LikelyWins { odds } => format!("You win that battle {} of the time.", share(odds)),
        Point::Upgrades { mine, share: higher } => format!(
            "Your {} is no great loss: {} of the cards that you could draw are higher.",
            card(mine),
            share(higher)
        ),
        Point::Drains(seat) => format!("The tie uses up a card of {} deck.", narrator.whose(seat)),
        Point::FlipBeats { seat, theirs, odds } => {
            format!("Your face-down card beats {} {} of the time.", held(seat, theirs), share(odds))
        }
        Point::Forces(seat) => format!("{} then has to act.", name(seat)),
        Point::ThenWins(loser) => {
            format!("With the likeliest replies you then win {}.", held(loser.seat, loser.card))
        }
        Point::OthersFight { winner, loser } => format!(
            "With the likeliest replies the others fight, and {} wins {}.",
            name(winner),
            held(loser.seat, loser.card)
        ),
        Point::AvoidsLoss { other, mine, to } => {
            format!("{}, expect to lose your {} to {}.", instead(other), card(mine), name(to))
        }
        Point::KeepsWeakCard { seat, theirs, share: higher } => format!(
            "Leave {} there: {} of the cards that could replace it are higher.",
            held(seat, theirs),
            share(higher)
        ),
        Point::KeepsIn(seat) => {
            format!("It keeps {} in the game, as a target for the others.", name(seat))
        }
        Point::HoldsBack { other, seat, gain } => {
            format!("{}, {} would gain {:.1} points.", instead(other), name(seat), 100.0 * gain)
        }
        Point::NothingToTake => {
            let mine = position[position.turn()].zone().ranks();
            format!("With your {} you beat no card that is showing.", cards(mine.iter(), "and"))
        }
        Point::NothingToFear => "No card that is showing beats one of yours.".into(),
        Point::StaysHidden => "Your face-down card is safe for as long as it stays down.".into(),
        Point::ActsSafely => "You have to act, and a flip starts no battle.".into(),
        Point::LeastLoss(mine) => {
            format!("You have to act, and your {} is the lowest card to risk.", card(mine))
        }
        Point::AddsAttacker => "A flip gives you one more card to attack with.".into(),
        Point::BringsReserve => "That brings a card from your deck into play.".into(),
        Point::Burdens(seat, mine) => {
            format!(
                "Your {} is a middling card, and it clogs {} deck.",
                card(mine),
                narrator.whose(seat)
            )
        }
        Point::LeavesThreat { seat, theirs, victim } => {
            format!("Left there, {} could take {}.", held(seat, theirs), held(victim.0, victim.1))
        }
        Point::Contests(seat, theirs) => {
            format!("No card that you show beats {}, but a tie may win it.", held(seat, theirs))
        }
        Point::Hopeless if position.players_in() > 2 => {
            "Against perfect play no move can win, and none gives a better place.".into()
        }
        Point::Hopeless => "Against perfect play every move loses, so hope for a slip.".into(),
        Point::NoBetter => "No other move was found to do better.".into(),
    }
}

/// Only a certainty is written as 100%.
fn share(chance: f64) -> String {
    format!("{:.0}%", 100.0 * if chance < 1.0 { chance.min(0.99) } else { chance })
}
