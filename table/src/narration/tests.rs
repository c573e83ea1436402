use peace_env::{Cards, Rank, Rules, SeatSetup, Setup};

use super::*;

/// Seat 0 is to move. Each seat is a zone and a deck, like `"K4? 9Q"`. With `face_down` given the
/// main pile is gone and those are the unseen cards.
pub(crate) fn position(seats: &[&str], face_down: Option<&str>) -> Position {
    let mut setup = Setup::default();
    setup.rules = Rules::standard(seats.len()).unwrap();
    let mut rest: Vec<Rank> = Rank::ALL.repeat(4);
    for seat in seats {
        setup.seats.push(SeatSetup::new(seat[..3].parse().unwrap()));
        setup.seats.last_mut().unwrap().deck = seat[3..].parse().unwrap();
    }
    let placed = seats.concat().replace(['?', '-'], "") + face_down.unwrap_or_default();
    for card in placed.parse::<Cards>().unwrap().iter() {
        rest.remove(rest.iter().position(|other| other == card).unwrap());
    }
    match face_down {
        Some(_) => setup.casualties = rest.into_iter().collect(),
        None => setup.main = rest.len() - seats.concat().matches('?').count(),
    }
    Position::try_from(&setup).unwrap()
}

pub(crate) fn narrator() -> Narrator {
    Narrator::new(&["Ann".into(), "Bob".into()], Some(Seat(0)))
}

/// The story of one move, and the rules explained with it.
fn told(narrator: &mut Narrator, position: &mut Position, mv: &str, cards: &str) -> [String; 2] {
    let mut events = Vec::new();
    position.begin(mv.parse().unwrap(), |event| events.push(event)).unwrap();
    for &card in cards.parse::<Cards>().unwrap().iter() {
        position.reveal(card, |event| events.push(event)).unwrap();
    }
    let lines = narrator.tell(&events, position);
    [Kind::Story, Kind::Rule].map(|kind| join(&lines, kind))
}

#[test]
fn the_ace_rule_is_explained_once() {
    let (mut narrator, mut position) = (narrator(), position(&["3A?", "A2?"], None));
    let [story, rule] = told(&mut narrator, &mut position, "ax1a", "9");
    assert_eq!(
        story,
        "You attack Bob's ace with a 3. You win: the ace joins your deck. \
         Bob fills the gap with a 9."
    );
    assert!(rule.contains("a 2, 3 or 4 beats it"));
    let [story, rule] = told(&mut narrator, &mut position, "bx0b", "8");
    assert!(story.starts_with("Bob attacks your ace with a 2. Bob wins"), "{story}");
    assert_eq!(rule, "");
}

#[test]
fn every_round_of_a_tie_is_told() {
    let mut position = position(&["74?", "79?"], None);
    let [story, rule] = told(&mut narrator(), &mut position, "ax1a", "55K2J");
    assert_eq!(
        story,
        "You attack Bob's 7 with a 7. A tie! You draw a 5. Bob draws a 5. A tie! You draw a king. \
         Bob draws a 2. You win with the king against the 2: the 2, 5, 5, 7 and king join your \
         deck. Bob fills the gap with a jack."
    );
    assert_eq!(rule.matches("In a tie").count(), 1);
}

#[test]
fn the_last_battle_ends_the_game() {
    let mut position = position(&["9--", "-9-"], Some(""));
    let [story, _] = told(&mut narrator(), &mut position, "ax1b", "");
    assert!(story.ends_with(
        "Bob wins as the defender: the 9 leaves the game. You have no card to fill the gap. \
         You are out, in 2nd place. Bob wins the game!"
    ));
}

#[test]
fn a_forbidden_pass_is_explained_before_anybody_tries_it() {
    let (mut narrator, mut position) = (narrator(), position(&["74?", "79?"], None));
    assert_eq!(told(&mut narrator, &mut position, "pass", ""), ["You pass.", ""]);
    assert!(told(&mut narrator, &mut position, "pass", "")[1].contains("may not pass"));
}

#[test]
fn names_are_distinct_and_printable() {
    let names = ["greedy", "Zoë\u{1b}\n", "greedy", " "].map(String::from);
    let narrator = Narrator::new(&names, None);
    let told = [0, 1, 2, 3, 4].map(|seat| narrator.name(Seat(seat)));
    assert_eq!(told, ["greedy#0", "Zoë", "greedy#2", "Seat 3", "Seat 4"]);
}
