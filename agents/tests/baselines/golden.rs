//! Published results rest on these agents, so their games are pinned for good.
//!
//! If a test here fails, the change is wrong, not the test. A better agent takes a new version.

use peace_agents::{AgentSpec, Budget, Greedy, Heuristic, Mcts, Random};
use peace_env::{Agent, Rules};

use crate::{play, standard, varied_rules};

/// Every move of `games` games under each of `tables`, with `agent` in all seats.
fn moves(agent: &dyn Agent, tables: &[Rules], games: u64) -> Vec<String> {
    let mut moves = Vec::new();
    for (seed, &rules) in (1..).zip(tables) {
        for number in 0..games {
            play(rules, (seed, number), |_| agent, |_, mv| moves.push(mv.to_string()));
        }
    }
    moves
}

/// The first moves, to read, then the number of all and their FNV-1a hash.
fn summary(moves: &[String]) -> String {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = moves.join(" ").bytes().fold(0xcbf2_9ce4_8422_2325, mix);
    format!("{} ... {} {hash:016x}", moves[..10].join(" "), moves.len())
}

fn many_games(agent: &dyn Agent) -> String {
    summary(&[moves(agent, &varied_rules(), 100), moves(agent, &[standard(100)], 2)].concat())
}

#[test]
fn random_plays_as_released() {
    assert_eq!(
        many_games(&Random),
        "bx1b bx2a ax0b ax1b bx2a bx0a flip bx1a bx2b pass ... 132272 bd92f4df177e2475"
    );
}

#[test]
fn greedy_plays_as_released() {
    assert_eq!(
        many_games(&Greedy),
        "bx3b ax0a bx3a ax2a bx1a ax3a bx3a ax0b ax1a bx2a ... 156359 d432e61132033de6"
    );
}

#[test]
fn heuristic_plays_as_released() {
    assert_eq!(
        many_games(&Heuristic),
        "ax2a bx0a bx0a ax2a ax2b ax3a ax1a bx1a ax3b ax2b ... 228356 4f4434457c1d1f4c"
    );
}

#[test]
fn the_second_heuristic_plays_as_released() {
    assert_eq!(
        many_games(&*"heuristic:v=2".parse::<AgentSpec>().unwrap().build().unwrap()),
        "ax2a bx0a bx0a ax2a ax2b ax3a ax1a bx1a ax3b ax2b ... 230519 f55c64feb98409aa"
    );
}

#[test]
fn mcts_plays_as_released() {
    let games = |sims, tables: &[Rules]| moves(&Mcts::new(Budget::Sims(sims)), tables, 1);
    assert_eq!(
        summary(&[games(1000, &[standard(4)]), games(60, &varied_rules())].concat()),
        "bx2b ax0a ax0a ax1b flip ax0a ax0c ax1b bx3a ax0a ... 1430 25735f1142179d47"
    );
}
