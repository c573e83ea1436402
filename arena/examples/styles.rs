//! What reading the table gains against styles that training never met, and whether an opponent who
//! changes its ways can turn it into a loss.
//!
//! `cargo run --release -p peace-arena --example styles -- MODEL GAMES`

use std::sync::Arc;

use peace_agents::AgentSpec;
use peace_arena::Match;
use peace_env::MoveClass::{self, Flip, Loss, Pass, Tie, Win};
use peace_env::{Agent, AgentError, Move, Position, Rank, Rng, Rules};

const SEED: u64 = 900;
const FIRST_RELEASE: &str = "policy:model=models/first-release.safetensors";
const BUILT_IN: [&str; 5] = ["random", "beginner", "casual", "heuristic:v=2", "mcts:sims=30"];
/// Unlike the others, these and `FRESH_RULES` were never used for tuning. Training did meet a
/// deeper search with this model.
const FRESH: [&str; 1] = ["search:model=models/first-release.safetensors,sims=8"];
const TURNCOATS: [[&str; 2]; 3] =
    [["greedy", "heuristic"], ["greedy", FIRST_RELEASE], [FIRST_RELEASE, "greedy"]];

/// Plays a move with the highest score, at random among equals.
#[derive(Clone, Copy)]
struct Rule(&'static str, fn(&Position, MoveClass) -> i32);

const RULES: [Rule; 5] = [
    Rule("takes any card, or else moves at random", |_, class| matches!(class, Win(..)).into()),
    Rule("takes only what threatens it, or else waits", |position, class| match class {
        Win(_, rank)
            if position[position.turn()].zone().ranks().iter().any(|it| rank.beats(it)) =>
        {
            3
        }
        Pass => 2,
        Flip | Win(..) => 1,
        _ => 0,
    }),
    Rule("ties whenever it can, and never waits", |_, class| match class {
        Tie(_, rank) => 40 + rank.index() as i32,
        Win(_, rank) => 20 + rank.index() as i32,
        Flip => 1,
        Loss(_, rank) => -(rank.index() as i32),
        _ => -20,
    }),
    Rule("picks on the player with the fewest cards", |position, class| match class {
        Win(seat, rank) => 10_000 - 20 * position[seat].cards() as i32 + rank.index() as i32,
        Pass => 2,
        Flip => 1,
        _ => 0,
    }),
    Rule("takes only jacks and up, and sheds its 5s to 9s", |position, class| match class {
        Win(_, rank) if rank >= Rank::Jack => 20 + rank.index() as i32,
        Loss(_, rank) if position.main_pile() > 0 && (Rank::Five..Rank::Ten).contains(&rank) => 4,
        Pass => 3,
        Win(..) => 2,
        Flip => 1,
        _ => 0,
    }),
];

const FRESH_RULES: [Rule; 4] = [
    Rule("takes the lowest card that it can", |_, class| match class {
        Win(_, rank) => 20 - rank.index() as i32,
        Flip => 2,
        Pass => 1,
        _ => 0,
    }),
    Rule(
        "takes from the player with the most cards, and flips last",
        |position, class| match class {
            Win(seat, rank) => 3 + 20 * position[seat].cards() as i32 + rank.index() as i32,
            Pass => 2,
            Flip => 1,
            _ => 0,
        },
    ),
    Rule("flips first, and ties only with queens and up", |_, class| match class {
        Flip => 40,
        Tie(_, rank) if rank >= Rank::Queen => 30,
        Win(_, rank) => 2 + rank.index() as i32,
        Pass => 1,
        _ => 0,
    }),
    Rule("gathers queens and up, and later takes anything", |position, class| match class {
        Win(_, rank) if rank >= Rank::Queen || position.main_pile() == 0 => 9 + rank.index() as i32,
        Tie(..) if position.main_pile() > 0 => 4,
        Pass => 3,
        Win(..) => 2,
        Flip => 1,
        _ => 0,
    }),
];

impl Agent for Rule {
    fn name(&self) -> String {
        self.0.into()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        let mut moves = Vec::new();
        position.for_each_class(|class, mv| moves.push((self.1(position, class), mv)));
        rng.shuffle(&mut moves);
        Ok(moves.iter().max_by_key(|(score, _)| score).ok_or("no move is due")?.1)
    }
}

/// One agent while the main pile lasts, and another after.
struct Turncoat([Arc<dyn Agent>; 2]);

impl Agent for Turncoat {
    fn name(&self) -> String {
        format!("{}, then {}", self.0[0].name(), self.0[1].name())
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.0[usize::from(position.main_pile() == 0)].choose(position, rng)
    }
}

fn build(spec: &str) -> Result<Arc<dyn Agent>, AgentError> {
    Ok(spec.parse::<AgentSpec>()?.build()?)
}

fn tables(specs: &[&str], rules: &[Rule]) -> Result<Vec<Arc<dyn Agent>>, AgentError> {
    let rules = rules.iter().map(|&rule| Ok(Arc::new(rule) as Arc<dyn Agent>));
    specs.iter().map(|spec| build(spec)).chain(rules).collect()
}

/// Prints a row for each table, and returns the mean gain in points.
fn compare(tables: &[Arc<dyn Agent>], model: &str, games: u64) -> Result<f64, AgentError> {
    let mut gains = 0.0;
    for table in tables {
        let play = |spec: &str| -> Result<_, AgentError> {
            let agent = spec.parse::<AgentSpec>()?.with_model_file(Some(model)).build()?;
            let contest = Match::new(Rules::default(), agent, table.clone()).with_seed(SEED);
            let result = contest.evaluate(games)?;
            Ok((100.0 * result.win_rate, 50.0 * (result.ci95[1] - result.ci95[0])))
        };
        let ((with, margin), (without, other)) = (play("policy")?, play("policy:adapt=false")?);
        let (name, gain, margin) = (table.name(), with - without, margin.hypot(other));
        println!("| {name} | {without:.1}% | {with:.1}% | {gain:+.1} ±{margin:.1} |");
        gains += gain;
    }
    Ok(gains / tables.len() as f64)
}

fn main() -> Result<(), AgentError> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [model, games] = &args[..] else { return Err("usage: styles MODEL GAMES".into()) };
    let (unmet, fresh) = (tables(&BUILT_IN, &RULES)?, tables(&FRESH, &FRESH_RULES)?);
    let turncoat = |[early, late]: [&str; 2]| -> Result<Arc<dyn Agent>, AgentError> {
        Ok(Arc::new(Turncoat([build(early)?, build(late)?])))
    };
    let turncoats = TURNCOATS.map(turncoat).into_iter().collect::<Result<Vec<_>, _>>()?;
    println!("| against three of | `adapt=false` | `policy` | gain |\n| --- | --- | --- | --- |");
    for (name, tables) in [("those", unmet), ("these fresh ones", fresh)] {
        println!(
            "| **the mean of {name}** | | | {:+.1} |",
            compare(&tables, model, games.parse()?)?
        );
    }
    compare(&turncoats, model, games.parse()?).map(drop)
}
