//! Games in which a small search picks the learner's moves and gives its targets.

use std::sync::atomic::Ordering;

use peace_env::{Pile, Position, Rank, Rng, Status};
use peace_models::{Evaluations, Model};
use rayon::prelude::*;

use crate::league::ask;
use crate::returns::{Belief, mean, returns};
use crate::teacher::{Lesson, Teacher};
use crate::{Episode, Guidance, Job, OpponentError, Stats};

/// Plays `job` on the current rayon pool.
pub fn guided_games(
    job: &Job,
    guidance: &Guidance,
) -> Result<(Vec<Episode>, Stats), OpponentError> {
    let numbers: Vec<u64> = job.games.clone().collect();
    let games = numbers.into_par_iter().with_max_len(1).map(|number| {
        let (teacher, evaluations) = (Teacher::new(job.model, guidance), Evaluations::new());
        let rng = Rng::stream(job.seed, &[number]);
        Player { model: job.model, guidance, teacher, evaluations, rng }.play(job)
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
    teacher: Teacher<'a>,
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
                    let Lesson { mv, policy, belief } = match opponents[mover.index()] {
                        Some(agent) => {
                            let chances = self.model.win_chances(&position);
                            let belief = Belief::plain(&chances, self.guidance.lambda);
                            let mv = ask(agent, &position, &mut self.rng)?;
                            Lesson { mv, policy: Vec::new(), belief }
                        }
                        None => self.teacher.teach(&position, &mut self.rng),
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
