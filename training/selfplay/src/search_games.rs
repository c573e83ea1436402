//! Games in which a small search picks the learner's moves and gives its targets.

use peace_env::{Cards, Pile, Position, Rank, Rng, Status, Turn};
use peace_models::Evaluations;
use rayon::prelude::*;

use crate::league::record_for;
use crate::returns::{ValueEstimate, mean, returns};
use crate::targets::SearchTargets;
use crate::{Episode, Job, PlayError, SearchConfig, Stats};

/// Plays `job` on the current rayon pool.
pub fn search_games(job: &Job, config: &SearchConfig) -> Result<(Vec<Episode>, Stats), PlayError> {
    let numbers: Vec<u64> = job.games.clone().collect();
    let games = numbers.into_par_iter().with_max_len(1).map(|number| play(job, config, number));
    let (mut episodes, mut total) = (Vec::new(), Stats::default());
    for (episode, stats) in games.collect::<Result<Vec<_>, _>>()? {
        episodes.push(episode);
        total.add(&stats);
    }
    Ok((episodes, total))
}

/// Plays game `number` of the run.
pub(crate) fn play(
    job: &Job,
    config: &SearchConfig,
    number: u64,
) -> Result<(Episode, Stats), PlayError> {
    let rng = &mut Rng::stream(job.seed, &[number]);
    let rules = job.league.draw_rules(rng);
    let opponents = job.league.draw_opponents(rules, rng);
    let mut episode = Episode::new(rules, rng.seed(), job.reward);
    let mut position = episode.opening();
    let mut record = record_for(&opponents, &position);
    let (mut estimates, mut predictions, mut scratch) =
        (Vec::new(), Vec::new(), Evaluations::new());
    let mut stats = Stats { games: 1, ..Stats::default() };
    let outcome = loop {
        job.interrupt.check()?;
        match position.status() {
            Status::Over(_) => break job.outcome(&position),
            Status::Card(_) => {
                let (card, estimate) = turn_card(job, config, &position, &mut scratch, rng);
                estimates.push(estimate);
                episode.reveal(&mut position, card);
                if let Some(turn) = record.as_mut().and_then(|record| record.turns.last_mut()) {
                    turn.cards.push(card);
                }
            }
            Status::Move(mover) => {
                let SearchTargets { mv, policy, estimate } = match opponents[mover.index()] {
                    Some(agent) => {
                        job.evaluate([&position], &mut scratch);
                        SearchTargets {
                            mv: job.ask(agent, &position, record.as_ref(), rng)?,
                            policy: Vec::new(),
                            estimate: ValueEstimate::plain(scratch.win_chances(0), config.lambda),
                        }
                    }
                    None => config.targets(job, &position, rng)?,
                };
                predictions.extend((!policy.is_empty()).then_some(estimates.len()));
                estimates.push(estimate);
                episode.play(&mut position, mv, &policy);
                if let Some(record) = &mut record {
                    record.turns.push(Turn::new(mv, Cards::default()));
                }
                stats.turns += 1;
            }
        }
    };
    for step in predictions {
        stats.calibration.observe(&estimates[step].expected, &outcome);
    }
    episode.finish(&returns(&estimates, &outcome));
    Ok((episode, stats))
}

/// Draws the card of a chance node.
fn turn_card(
    job: &Job,
    config: &SearchConfig,
    position: &Position,
    scratch: &mut Evaluations,
    rng: &mut Rng,
) -> (Rank, ValueEstimate) {
    let cards: &Pile = position.possible_cards().expect("the position waits for a card");
    let card = cards.sample(rng).expect("an awaited card exists");
    if !config.remove_luck {
        return (card, ValueEstimate::plain(&vec![0.0; position.rules().players()], 1.0));
    }
    let after = |(card, _)| {
        let mut next = position.clone();
        next.reveal(card, |_| {}).expect("the card is possible");
        next
    };
    job.evaluate(cards.odds().map(after), scratch);
    let chances = |index| scratch.win_chances(index);
    let expected =
        mean(cards.odds().enumerate().map(|(index, (_, odds))| (odds as f32, chances(index))));
    let taken = chances(cards.odds().take_while(|&(other, _)| other != card).count()).into();
    (card, ValueEstimate { expected, taken, trace: 1.0 })
}
