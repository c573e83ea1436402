//! Writes a fixed set of late four-player positions with each seat's chance to win, on which
//! `scripts/measure/networks.py` compares designs of network.
//!
//! Usage: `late_positions MODEL OUT SEED GAMES SIMS NODES`. The model's policy plays the games. A
//! position is labelled by a solver if that takes at most NODES, and otherwise by SIMS simulations.

use std::error::Error;
use std::path::Path;

use peace_agents::search::{self, Settings};
use peace_agents::{Budget, endgame};
use peace_env::{Decision, Game, Interrupt, Position, Rng, Rules, Seat, View};
use peace_models::deepsets::{DenseInputs, SEAT_FEATURES, TABLE_FEATURES};
use peace_models::{Architecture, Evaluations, Model, softmax};
use rand::RngExt;
use rayon::prelude::*;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

const SEATS: usize = 4;
const MOST_CARDS: usize = 24;
const KEPT: f64 = 0.3;
const RANDOM_MOVES: f64 = 0.03;

struct Labeller {
    model: Model,
    sims: u32,
    nodes: u64,
}

fn cards_in_play(position: &Position) -> usize {
    52 - position.casualties().len()
}

fn seats(position: &Position) -> impl Iterator<Item = Seat> {
    position.rules().seats_from(position.turn())
}

impl Labeller {
    fn positions(&self, rng: &mut Rng) -> Vec<Position> {
        let mut game = Game::new(Rules::default(), Rng::new(rng.seed()));
        let (mut kept, mut answers) = (Vec::new(), Evaluations::new());
        while let Some(any) = game.position().legal_moves().sample(rng) {
            let position = game.position();
            let is_late = position.main_pile() == 0 && cards_in_play(position) <= MOST_CARDS;
            kept.extend((is_late && rng.random_bool(KEPT)).then(|| position.clone()));
            self.model.evaluate([position], &mut answers);
            let mut odds: Vec<_> = answers.moves(0).iter().map(|it| it.logit).collect();
            softmax(&mut odds);
            let mut rest: f32 = rng.random();
            let drawn = answers.moves(0).iter().zip(odds).find_map(|(choice, odds)| {
                rest -= odds;
                (rest < 0.0).then_some(choice.mv)
            });
            let mv = drawn.filter(|_| !rng.random_bool(RANDOM_MOVES)).unwrap_or(any);
            game.play(mv).expect("the move is legal");
        }
        kept
    }

    /// By seat. The work about doubles with each card in a duel, and triples with more players.
    fn solve(&self, position: &Position) -> Option<Vec<f64>> {
        let cards = cards_in_play(position) as u32;
        if position.players_in() == 2 {
            let fits = cards <= self.nodes.checked_ilog2()? + 2;
            let best = fits.then(|| endgame::solve(position, self.nodes).ok())??[0].1;
            let chance = |seat| match seat == position.turn() {
                true => best,
                false => f64::from(position[seat].is_in()) * (1.0 - best),
            };
            return Some(position.rules().seats().map(chance).collect());
        }
        let fits = cards <= self.nodes.checked_ilog(3)?;
        let solve = || endgame::solve_crowded(position, self.nodes, Interrupt::default()).ok();
        Some(fits.then(solve)??.remove(0).win_chances)
    }

    /// Each seat's chance from the mover on, and then 1 if they are exact.
    fn label(&self, position: &Position, rng: &mut Rng) -> Vec<f32> {
        if let Some(exact) = self.solve(position) {
            return seats(position).map(|seat| exact[seat.index()] as f32).chain([1.0]).collect();
        }
        let mut settings = Settings::for_self_play(Budget::Sims(self.sims));
        settings.noise = 0.0;
        let found = search::run(&self.model, &settings, &mut [Decision::new(position, rng)]);
        let chances = found.expect("a model always answers")[0].mean_win_chances();
        seats(position).map(|seat| chances[seat.index()]).chain([0.0]).collect()
    }
}

/// Each card's canonical rank, its seat from the mover (4 if it is unseen) and whether it lies in a
/// deck. Padding has the rank 13.
fn cards(real: &Position) -> Vec<u8> {
    let canonical = real.with_canonical_ranks();
    let position = canonical.as_ref().map_or(real, |(position, _)| position);
    let mut cards: Vec<_> =
        position.unseen().cards().map(|it| [it as u8, SEATS as u8, 0]).collect();
    for (order, seat) in (0..).zip(seats(position)) {
        cards.extend(position[seat].zone().face_up().map(|(_, rank)| [rank as u8, order, 0]));
        cards.extend(position[seat].deck().cards().map(|rank| [rank as u8, order, 1]));
    }
    cards.resize(MOST_CARDS, [13, 0, 0]);
    cards.into_flattened()
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [model, out, seed, games, sims, nodes] = &args[..] else {
        return Err("usage: late_positions MODEL OUT SEED GAMES SIMS NODES".into());
    };
    let labeller =
        Labeller { model: Model::load(model)?, sims: sims.parse()?, nodes: nodes.parse()? };
    let seed = seed.parse()?;
    let play = |game| {
        let mut rng = Rng::stream(seed, &[game]);
        let positions = labeller.positions(&mut rng);
        let labels: Vec<_> = positions.iter().flat_map(|it| labeller.label(it, &mut rng)).collect();
        let inputs =
            DenseInputs::new(Rules::default(), &positions, Architecture::Deepsets2, View::Counted);
        let bytes = |numbers: Option<&[f32]>| bytemuck::cast_slice(numbers.unwrap_or(&[])).to_vec();
        [
            bytes(Some(&labels)),
            bytes(inputs.table.as_slice()),
            bytes(inputs.seats.as_slice()),
            inputs.is_in.iter().map(|&is_in| is_in.into()).collect(),
            positions.iter().flat_map(cards).collect(),
        ]
    };
    let games: Vec<[Vec<u8>; 5]> = (0..games.parse::<u64>()?).into_par_iter().map(play).collect();
    let join = |part: usize| games.iter().map(|game| &game[part][..]).collect::<Vec<_>>().concat();
    let parts: Vec<_> = (0..5).into_par_iter().map(join).collect();
    let count = parts[3].len() / SEATS;
    let tensors = [
        ("labels", Dtype::F32, vec![count, SEATS + 1]),
        ("table", Dtype::F32, vec![count, TABLE_FEATURES]),
        ("seats", Dtype::F32, vec![count, SEATS, SEAT_FEATURES]),
        ("is_in", Dtype::BOOL, vec![count, SEATS]),
        ("cards", Dtype::U8, vec![count, MOST_CARDS, 3]),
    ];
    let view = |((name, kind, shape), data)| Ok((name, TensorView::new(kind, shape, data)?));
    let views = tensors.into_iter().zip(parts.iter().map(Vec::as_slice)).map(view);
    let views = views.collect::<Result<Vec<_>, Box<dyn Error>>>()?;
    safetensors::serialize_to_file(views, None, Path::new(out))?;
    println!("{count} positions");
    Ok(())
}
