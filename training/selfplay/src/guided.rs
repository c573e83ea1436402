//! Games in which a small search picks the learner's moves and gives its targets.

use std::sync::atomic::Ordering;

use peace_agents::internal::{Plan, Searcher, advantage};
use peace_agents::{Budget, endgame};
use peace_env::{Move, Pile, Position, Rank, Rng, Status};
use peace_models::{Evaluations, Model};
use rand::RngExt;
use rayon::prelude::*;

use crate::league::{ask, draw};
use crate::returns::{Belief, mean, returns};
use crate::sample::softmax;
use crate::{Episode, Job, OpponentError, Stats};

/// How the search teaches. The trainer's configuration explains each field.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[expect(missing_docs, reason = "they are documented where users set them")]
pub struct Guidance {
    pub sims: u32,
    pub late_sims: u32,
    pub considered: usize,
    pub solver_nodes: u64,
    pub sharpness: f32,
    pub noise: f32,
    pub random_moves: f64,
    pub lambda: f32,
    pub remove_luck: bool,
}

impl Default for Guidance {
    fn default() -> Self {
        Self {
            sims: 12,
            late_sims: 12,
            considered: 12,
            solver_nodes: 0,
            sharpness: 25.0,
            noise: 1.0,
            random_moves: 0.01,
            lambda: 0.9,
            remove_luck: true,
        }
    }
}

/// Plays `job` on the current rayon pool.
pub fn guided_games(
    job: &Job,
    guidance: &Guidance,
) -> Result<(Vec<Episode>, Stats), OpponentError> {
    let numbers: Vec<u64> = job.games.clone().collect();
    let games = numbers.into_par_iter().with_max_len(1).map(|number| {
        let (searcher, evaluations) = Default::default();
        let rng = Rng::stream(job.seed, &[number]);
        Player { model: job.model, guidance, searcher, evaluations, rng }.play(job)
    });
    let (mut episodes, mut total) = (Vec::new(), Stats::default());
    for (episode, stats) in games.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
        episodes.push(episode);
        total.add(&stats);
    }
    Ok((episodes, total))
}

struct Player<'a> {
    model: &'a Model,
    guidance: &'a Guidance,
    searcher: Searcher,
    evaluations: Evaluations,
    rng: Rng,
}

impl Player<'_> {
    fn play(mut self, job: &Job) -> Result<Option<(Episode, Stats)>, OpponentError> {
        let rules = job.league.draw_rules(&mut self.rng);
        let opponents = job.league.draw_opponents(rules, &mut self.rng);
        let mut episode = Episode::new(rules, self.rng.seed());
        let mut position = episode.opening();
        let (mut beliefs, mut predictions) = (Vec::new(), Vec::new());
        let mut stats = Stats { games: 1, ..Stats::default() };
        let winner = loop {
            if job.stop.load(Ordering::Relaxed) {
                return Ok(None);
            }
            match position.status() {
                Status::Over(winner) => break winner,
                Status::Card(_) => {
                    let (card, belief) = self.turn_card(&position);
                    beliefs.push(belief);
                    episode.reveal(&mut position, card);
                }
                Status::Move(mover) => {
                    let (mv, policy, belief) = match opponents[mover.index()] {
                        Some(agent) => {
                            let chances = self.model.win_chances(&position);
                            let belief = Belief::plain(&chances, self.guidance.lambda);
                            (ask(agent, &position, &mut self.rng)?, Vec::new(), belief)
                        }
                        None => self.solve(&position).unwrap_or_else(|| self.search(&position)),
                    };
                    predictions.extend((!policy.is_empty()).then_some(beliefs.len()));
                    beliefs.push(belief);
                    episode.play(&mut position, mv, &policy);
                    stats.turns += 1;
                }
            }
        };
        for step in predictions {
            stats.calibration.observe(&beliefs[step].expected, winner);
        }
        episode.finish(&returns(&beliefs, winner, rules.players()));
        Ok(Some((episode, stats)))
    }

    /// The move, the improved policy, and the search's values.
    fn search(&mut self, position: &Position) -> (Move, Vec<f32>, Belief) {
        let Guidance { sims, considered, sharpness, noise, random_moves, lambda, .. } =
            *self.guidance;
        let sims = if position.main_pile() == 0 { self.guidance.late_sims } else { sims };
        let plan = Plan {
            considered,
            noise,
            value_weight: sharpness,
            ..Plan::to_play(Budget::Sims(sims))
        };
        let best = self.searcher.run(self.model, position, &plan, &mut self.rng);
        let findings: Vec<_> = self.searcher.findings().collect();
        let policy = softmax(findings.iter().map(|found| found.logit));
        let expected =
            mean(policy.iter().zip(&findings).map(|(&share, found)| (share, found.win_chances)));
        // What follows a random move says nothing of the policy, so no surprise flows back.
        let (chosen, trace) = match self.rng.random_bool(random_moves) {
            true => (findings[self.rng.below(findings.len())], 0.0),
            false => (findings[best.expect("the position waits for a move")], lambda),
        };
        (chosen.mv, policy, Belief { expected, taken: chosen.win_chances.into(), trace })
    }

    /// The same from perfect play, if the position is an endgame that is small enough.
    fn solve(&mut self, position: &Position) -> Option<(Move, Vec<f32>, Belief)> {
        // The solver's work about doubles with each card in play.
        let cards = 52 * position.rules().decks() - position.casualties().len();
        if cards > self.guidance.solver_nodes.checked_ilog2()? as usize {
            return None;
        }
        let solved = endgame::solve(position, self.guidance.solver_nodes).ok()?;
        let mut classes = Vec::new();
        position
            .for_each_class(|_, mv| classes.extend(solved.iter().find(|solved| solved.0 == mv)));
        let best = solved.first()?.1 as f32;
        let logit =
            |&(_, chance): &(Move, f64)| self.guidance.sharpness * advantage(chance as f32, best);
        let policy = softmax(classes.iter().map(logit));
        let chance = |seat| match seat == position.turn() {
            true => best,
            false => f32::from(position[seat].is_in()) * (1.0 - best),
        };
        let exact: Vec<_> = position.rules().seats().map(chance).collect();
        let (mv, _) = classes[draw(policy.iter().copied().map(f64::from), &mut self.rng)];
        Some((mv, policy, Belief::plain(&exact, 0.0)))
    }

    fn turn_card(&mut self, position: &Position) -> (Rank, Belief) {
        let cards: &Pile = position.possible_cards().expect("the position waits for a card");
        let card = cards.sample(&mut self.rng).expect("an awaited card exists");
        if !self.guidance.remove_luck {
            return (card, Belief::plain(&vec![0.0; position.rules().players()], 1.0));
        }
        let after = |(card, _)| {
            let mut next = position.clone();
            next.reveal(card, |_| {}).expect("the card is possible");
            next
        };
        self.model.evaluate(cards.odds().map(after), &mut self.evaluations);
        let chances = |index| self.evaluations.win_chances(index);
        let expected =
            mean(cards.odds().enumerate().map(|(index, (_, odds))| (odds as f32, chances(index))));
        let taken = chances(cards.odds().take_while(|&(other, _)| other != card).count()).into();
        (card, Belief { expected, taken, trace: 1.0 })
    }
}
