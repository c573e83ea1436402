//! What each rank is worth, and what the shipped policy does with it in games against itself.

use peace_agents::Policy;
use peace_env::{Agent, AgentError, Game, Move, MoveClass, Rank, Rng, Rules, Slot};
use peace_models::Model;
use rayon::prelude::*;

const SEED: u64 = 601;
const COLUMNS: [&str; 6] =
    ["dealt face up", "dealt face down", "taken", "tied", "thrown away", "taken late"];

/// For each rank and column: how often it could have happened, and how often it did.
type Counts = [[[u32; 2]; COLUMNS.len()]; Rank::COUNT];

pub(crate) fn print_table(games: u64) -> Result<(), AgentError> {
    let policy = Policy::new(Model::shipped());
    let counts = (0..games).into_par_iter().map(|number| count_game(&policy, number));
    let counts = counts.try_reduce(Counts::default, |mut sum, more| {
        let sums = sum.as_flattened_mut().as_flattened_mut().iter_mut();
        sums.zip(more.as_flattened().as_flattened()).for_each(|(sum, more)| *sum += more);
        Ok(sum)
    })?;
    println!("| rank | {} |\n|{}", COLUMNS.join(" | "), " --- |".repeat(1 + COLUMNS.len()));
    for (rank, row) in Rank::ALL.into_iter().zip(counts) {
        let shares = row.map(|[all, hits]| format!("{:.1}%", 100.0 * hits as f32 / all as f32));
        println!("| {rank} | {} |", shares.join(" | "));
    }
    Ok(())
}

fn count_game(policy: &Policy, number: u64) -> Result<Counts, AgentError> {
    let (rules, mut counts) = (Rules::default(), Counts::default());
    let mut note = |rank: Rank, column: usize, happened: bool| {
        let [all, hits] = &mut counts[rank.index()][column];
        (*all, *hits) = (*all + 1, *hits + u32::from(happened));
    };
    let mut game = Game::new(rules, Rng::for_cards(SEED, number));
    // A copy in which everybody flips shows the whole deal.
    let mut deal = game.clone();
    rules.seats().try_for_each(|_| deal.play(Move::Flip))?;

    while !game.position().is_over() {
        let position = game.position();
        let mv = policy.choose(position, &mut Rng::new(SEED))?;
        let column = |class| match (class, position.main_pile()) {
            (MoveClass::Win(_, rank), 1..) => Some((rank, 2)),
            (MoveClass::Tie(_, rank), 1..) => Some((rank, 3)),
            (MoveClass::Loss(_, rank), 1..) => Some((rank, 4)),
            (MoveClass::Win(_, rank), 0) => Some((rank, 5)),
            _ => None,
        };
        let mut offered = Vec::new();
        position.for_each_class(|class, _| offered.extend(column(class)));
        offered.sort_unstable();
        offered.dedup();
        let chosen = position.class_of(mv).and_then(column);
        offered.into_iter().for_each(|offer| note(offer.0, offer.1, chosen == Some(offer)));
        game.play(mv)?;
    }
    for seat in rules.seats() {
        for (slot, rank) in deal.position()[seat].zone().face_up() {
            note(rank, usize::from(slot == Slot::ALL[2]), game.position()[seat].is_in());
        }
    }
    Ok(counts)
}
