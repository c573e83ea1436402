//! A position as plain text. Under the counted view, two positions of one game that differ give
//! different texts.

use peace_env::{Card, DrawPurpose, Fighter, Pile, Position, Seat, Status, View};

pub(crate) fn table(position: &Position, view: View) -> String {
    let mut lines = vec!["  seat  a b c  deck".to_string()];
    lines.extend(position.rules().seats().map(|seat| row(position, seat, view)));
    lines.push(format!(
        "main pile {}, passes {}, casualties {}",
        position.main_pile(),
        position.passes(),
        cards(position.casualties(), view)
    ));
    lines.push(status(position));
    lines.join("\n")
}

fn cards(pile: &Pile, view: View) -> String {
    match view {
        _ if pile.is_empty() => "none".into(),
        View::Counted => pile.to_string(),
        _ => "?".repeat(pile.len()),
    }
}

fn row(position: &Position, seat: Seat, view: View) -> String {
    let player = &position[seat];
    let arrow = if seat == position.turn() && !position.is_over() { ">" } else { " " };
    let zone = player.zone().0.map(|card| match card {
        Card::FaceUp(rank) => rank.to_string(),
        Card::FaceDown => "?".into(),
        Card::Empty => "-".into(),
    });
    let mut row = format!("{arrow} {seat:>4}  {}  {}", zone.join(" "), cards(player.deck(), view));
    if player.decks_left() > 0 {
        let (next, left) = (cards(player.next_deck(), view), player.decks_left());
        row += &format!(", next deck {next}, decks left {left}");
    }
    if let Some(place) = player.place() {
        row += &format!(", place {place}");
    }
    row
}

fn status(position: &Position) -> String {
    let draw = match position.status() {
        Status::Move(seat) => return format!("seat {seat} to move"),
        Status::Over(seat) => return format!("seat {seat} has won"),
        Status::Card(draw) => draw,
    };
    let fighter = |side: Fighter| format!("{}{} with {}", side.seat, side.slot, side.card);
    let purpose = match (draw.purpose, position.battle()) {
        (DrawPurpose::Flip(slot), _) => format!(" in slot {slot}"),
        (DrawPurpose::Replacement(slot), _) => format!(" to fill slot {slot}"),
        (DrawPurpose::BlindAttack { seat, slot, .. }, _) => format!(" to attack {seat}{slot}"),
        (_, Some(battle)) => format!(
            " in the tie of {} against {}; drawn so far: {}",
            fighter(battle.attacker),
            fighter(battle.defender),
            cards(&battle.drawn, View::Counted)
        ),
        (_, None) => String::new(),
    };
    format!("seat {} turns up a card{purpose}", draw.seat)
}
