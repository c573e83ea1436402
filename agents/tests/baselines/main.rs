//! The yardsticks: `random`, `greedy`, `heuristic` and `mcts`.

mod behaviour;
mod golden;
mod reference;
mod strength;

use peace_env::{Agent, Game, Move, Position, Rng, Rules, Seat};

/// Plays game `number` of `seed` with `seated(seat)` in each seat. `watch` sees every decision.
fn play<'a>(
    rules: Rules,
    (seed, number): (u64, u64),
    seated: impl Fn(Seat) -> &'a dyn Agent,
    mut watch: impl FnMut(&Position, Move),
) -> Seat {
    let mut game = Game::new(rules, Rng::for_cards(seed, number));
    let mut rngs: Vec<_> = rules.seats().map(|seat| Rng::for_agent(seed, number, seat)).collect();
    while !game.position().is_over() {
        let (position, seat) = (game.position(), game.position().turn());
        let mv = seated(seat).choose(position, &mut rngs[seat.index()]).unwrap();
        watch(position, mv);
        game.play(mv).unwrap();
    }
    game.position().turn()
}

/// The share of `games` that `agent` wins against a table of `others`, going round the seats.
fn win_rate(rules: Rules, agent: &dyn Agent, others: &dyn Agent, games: u64) -> f64 {
    let wins = (0..games).filter(|&number| {
        let mine = Seat((number % rules.players() as u64) as u8);
        let seated = |seat| if seat == mine { agent } else { others };
        play(rules, (2026, number), seated, |_, _| {}) == mine
    });
    wins.count() as f64 / games as f64
}

fn standard_error(rate: f64, games: u64) -> f64 {
    (rate * (1.0 - rate) / games as f64).sqrt()
}

fn standard(players: usize) -> Rules {
    Rules::standard(players).unwrap()
}

/// Small and large tables, few and many cards, and both house rules.
fn varied_rules() -> [Rules; 8] {
    [
        standard(4),
        standard(2),
        standard(3).with_blind_attacks(true),
        standard(4).with_reinforcement_decks(3).unwrap(),
        standard(6).with_blind_attacks(true).with_reinforcement_decks(2).unwrap(),
        standard(3).with_decks(3).unwrap(),
        standard(17).with_decks(1).unwrap(),
        standard(9),
    ]
}
