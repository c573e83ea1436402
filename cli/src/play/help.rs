//! What the game says when it is asked: the commands, the moves and the card count.

use std::io;

use console::style;
use peace_env::{Move, MoveClass, Position};
use peace_table::coach::{Outcome, RankCount, count_cards};
use peace_table::narration::Narrator;
use peace_table::narration::words::card;

use crate::screen::{self, paragraph, symbol, symbols};

/// More than this many attacks before a prompt would hide the table.
const MOST_SUGGESTED: usize = 6;

const COMMANDS: &str = "\
ax2b       attack: your card a against seat 2's card b (a2b works too)
flip, f    turn your face-down card up
pass, p    do nothing
moves      list what you can do, and what comes of it
hint       ask the coach for the best move
count      show where the cards are
table      draw the table again
undo       take back the last move that a person made
save FILE  keep the game in FILE (it is saved after every turn anyway)
rules      read the rules
quit, q    stop, and show the command that resumes";

pub(super) fn commands() -> io::Result<()> {
    let mut entries = COMMANDS.lines().map(|line| line.split_at("save FILE  ".len()));
    entries.try_for_each(|(command, meaning)| paragraph(command, meaning))
}

/// One move of each class.
fn distinct_moves(position: &Position) -> Vec<(MoveClass, Move)> {
    let mut moves = Vec::new();
    position.for_each_class(|class, mv| moves.push((class, mv)));
    moves
}

/// The short list before a prompt, so that nobody has to work out the notation.
pub(super) fn suggestions(position: &Position, narrator: &Narrator) -> io::Result<()> {
    let moves = distinct_moves(position);
    let (mut wins, mut ties, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for &(class, mv) in &moves {
        match class {
            MoveClass::Win(seat, rank) => wins.push((rank, seat, mv)),
            MoveClass::Tie(seat, rank) => ties.push((rank, seat, mv)),
            MoveClass::Flip | MoveClass::Pass => others.insert(0, mv.to_string()),
            _ => {}
        }
    }
    for (lead, mut attacks) in [("  Win:  ", wins), ("  Tie:  ", ties)] {
        attacks.sort_by_key(|&(rank, ..)| std::cmp::Reverse(rank));
        let entry = |&(rank, seat, mv)| {
            format!("{} ({} {})", style(mv).bold(), narrator.whose(seat), card(rank))
        };
        let mut entries: Vec<_> = attacks.iter().take(MOST_SUGGESTED).map(entry).collect();
        if attacks.len() > MOST_SUGGESTED {
            entries.push(format!("and {} more", attacks.len() - MOST_SUGGESTED));
        }
        if !entries.is_empty() {
            paragraph(lead, &entries.join(", "))?;
        }
    }
    let cheapest_loss = moves.iter().filter_map(|&(class, mv)| match class {
        MoveClass::Loss(_, rank) => Some((rank, mv)),
        _ => None,
    });
    if let Some((rank, mv)) = cheapest_loss.min_by_key(|&(rank, _)| rank) {
        others.push(format!("{mv} (lose your {})", card(rank)));
    }
    others.extend(["moves", "hint", "help"].map(String::from));
    paragraph("  Type: ", &others.join(", "))
}

pub(super) fn moves(position: &Position, narrator: &Narrator) -> io::Result<()> {
    let moves = distinct_moves(position).into_iter().map(|(_, mv)| (Outcome::of(position, mv), mv));
    let mut moves: Vec<_> = moves.collect();
    moves.sort_by_key(|&(outcome, _)| (outcome.is_none(), outcome));
    moves.into_iter().try_for_each(|(outcome, mv)| {
        let outcome = match outcome {
            Some(Outcome::Win) => style("wins").green(),
            Some(Outcome::Tie) => style("ties").yellow(),
            Some(Outcome::Unknown) => style("blind"),
            Some(Outcome::Loss) => style("loses").red(),
            None => style(""),
        };
        paragraph(&format!("  {mv:<6} {outcome:<6} "), &narrator.describe(position, mv))
    })
}

pub(super) fn card_count(position: &Position, narrator: &Narrator) -> io::Result<()> {
    let counts = count_cards(position);
    let row = |cell: &dyn Fn(&RankCount) -> String| {
        counts.iter().map(|count| format!("{:>4}", cell(count))).collect()
    };
    let number = |cards: usize| if cards == 0 { ".".into() } else { cards.to_string() };
    screen::grid(&[
        ("", row(&|count| symbol(count.rank))),
        ("unseen", row(&|count| number(count.unseen))),
        ("face up", row(&|count| number(count.face_up))),
        ("in decks", row(&|count| number(count.in_decks.iter().sum()))),
        ("casualties", row(&|count| number(count.casualties))),
    ])?;
    for (seat, player) in position.rules().seats().zip(position.players()) {
        for (name, pile) in [("deck", player.deck()), ("next deck", player.next_deck())] {
            if !pile.is_empty() {
                paragraph(&format!("  In {} {name}: ", narrator.whose(seat)), &symbols(pile))?;
            }
        }
    }
    Ok(())
}
