//! Games in which a small search picks the learner's moves and gives its targets.

use std::ops::Range;

use peace_agents::search::Settings;
use peace_env::{Cards, Move, Position, Rank, Record, Rng, Seat, Status, Turn};
use peace_models::{Evaluations, Evaluator, Styles, softmax};
use rand::RngExt;

use crate::cache::Cached;
use crate::league::{Player, Rival, draw, record_for};
use crate::returns::{ValueEstimate, mean, returns};
use crate::targets::SearchTargets;
use crate::{Episode, Job, PlayError, SearchConfig, Stats};

/// A late start comes when about this share of the cards is still in play.
const LATE_START: Range<f64> = 0.15..0.75;

/// A game that is being played.
struct LiveGame<'a> {
    job: &'a Job<'a>,
    evaluator: Cached<'a>,
    scratch: Evaluations,
    rivals: Vec<Option<Rival<'a>>>,
    /// What the learner has seen of them, if it reads them. As in play, `evaluator` adapts to that
    /// only at the learner's turns.
    styles: Option<Styles>,
    position: Position,
    episode: Episode,
    record: Option<Record>,
    rng: Rng,
    stats: Stats,
}

/// Plays game `number` of the run.
pub(crate) fn play(
    job: &Job,
    config: &SearchConfig,
    number: u64,
) -> Result<(Episode, Stats), PlayError> {
    let mut game = LiveGame::deal(job, number);
    if game.rng.random_bool(config.late_starts) {
        game.skip_opening()?;
    }
    let (mut estimates, mut predictions) = (Vec::new(), Vec::new());
    let outcome = loop {
        job.interrupt.check()?;
        match game.position.status() {
            Status::Over(_) => {
                let wins: Vec<_> =
                    game.position.players().iter().map(|it| it.is_in().into()).collect();
                break job.values(&game.position, &wins);
            }
            Status::Card(_) => {
                let card = game.draw_card();
                estimates.push(game.estimate_card(config, card));
                game.reveal(card);
            }
            Status::Move(mover) => {
                let SearchTargets { mv, policy, estimate } = game.choose(config, mover)?;
                predictions.extend((!policy.is_empty()).then_some(estimates.len()));
                estimates.push(estimate);
                game.play(mv, &policy);
            }
        }
    };
    for step in predictions {
        let paid = &outcome[..game.position.rules().players()];
        game.stats.calibration.observe(&estimates[step].expected, paid);
    }
    game.episode.finish(&returns(&estimates, &outcome));
    Ok((game.episode, game.stats))
}

impl<'a> LiveGame<'a> {
    fn deal(job: &'a Job<'a>, number: u64) -> Self {
        let mut rng = Rng::stream(job.seed, &[number]);
        let rules = job.league.draw_rules(&mut rng);
        let (rivals, viewer) = job.league.draw_rivals(rules, &mut rng);
        let episode = Episode::new(rules, rng.seed(), job.reward, viewer);
        let position = episode.opening();
        let agents = rivals.iter().flatten().flat_map(Rival::agents);
        let (record, stats) =
            (record_for(agents, &position), Stats { games: 1, ..Stats::default() });
        let (mut evaluator, scratch) = (Cached::new(job), Evaluations::new());
        let styles = viewer.map(|viewer| Styles::new(rules, viewer));
        styles.iter().for_each(|styles| evaluator.adapt(styles));
        Self { job, evaluator, scratch, rivals, styles, position, episode, record, rng, stats }
    }

    /// Plays on without search or samples, to a random point of the late game.
    fn skip_opening(&mut self) -> Result<(), PlayError> {
        let cards = 52.0 * self.position.rules().decks() as f64;
        let casualties = (1.0 - self.rng.random_range(LATE_START)) * cards;
        while (self.position.casualties().len() as f64) < casualties {
            self.job.interrupt.check()?;
            match self.position.status() {
                Status::Over(_) => break,
                Status::Card(_) => {
                    let card = self.draw_card();
                    self.reveal(card);
                }
                Status::Move(mover) => {
                    let mv = self.ask_opponent(mover).unwrap_or_else(|| Ok(self.draw_move()))?;
                    self.play(mv, &[]);
                }
            }
        }
        self.episode.skip_so_far();
        Ok(())
    }

    fn draw_move(&mut self) -> Move {
        self.styles.iter().for_each(|styles| self.evaluator.adapt(styles));
        evaluate(&self.evaluator, &[&self.position], &mut self.scratch);
        let mut policy: Vec<_> = self.scratch.moves(0).iter().map(|it| it.logit).collect();
        softmax(&mut policy);
        self.scratch.moves(0)[draw(policy.iter().copied().map(f64::from), &mut self.rng)].mv
    }

    /// `None` if the learner has that seat.
    fn ask_opponent(&mut self, mover: Seat) -> Option<Result<Move, PlayError>> {
        let Self { job, position, record, scratch, rng, .. } = self;
        Some(match self.rivals[mover.index()].as_ref()?.at(position) {
            Player::Agent(agent) => job.ask(*agent, position, record.as_ref(), rng),
            Player::Persona(persona) => Ok(persona.choose(job, position, scratch, rng)),
        })
    }

    /// An opponent's move comes with no policy.
    fn choose(&mut self, config: &SearchConfig, mover: Seat) -> Result<SearchTargets, PlayError> {
        let Some(mv) = self.ask_opponent(mover).transpose()? else {
            let Self { job, evaluator, position, rng, .. } = self;
            let Some(styles) = &self.styles else {
                return Ok(config.targets(job, evaluator, position, rng)?);
            };
            evaluator.adapt(styles);
            // The solver is left out, since it takes the rivals for perfect.
            return Ok(config.search(job, evaluator, Settings::adapted, position, rng)?);
        };
        evaluate(&self.evaluator, &[&self.position], &mut self.scratch);
        let estimate = ValueEstimate::plain(self.scratch.values(0), config.lambda);
        Ok(SearchTargets { mv, policy: Vec::new(), estimate })
    }

    fn play(&mut self, mv: Move, policy: &[f32]) {
        self.styles.iter_mut().for_each(|styles| styles.observe(&self.position, mv));
        self.episode.play(&mut self.position, mv, policy);
        if let Some(record) = &mut self.record {
            record.turns.push(Turn::new(mv, Cards::default()));
        }
        self.stats.turns += 1;
    }

    fn draw_card(&mut self) -> Rank {
        let cards = self.position.possible_cards().expect("the position waits for a card");
        cards.sample(&mut self.rng).expect("an awaited card exists")
    }

    /// The values of a chance node at which `card` is about to come.
    fn estimate_card(&mut self, config: &SearchConfig, card: Rank) -> ValueEstimate {
        let position = &self.position;
        let Some(cards) = position.possible_cards().filter(|_| config.remove_luck) else {
            let width = position.rules().players() * (1 + usize::from(self.job.reads_styles()));
            return ValueEstimate::plain(&vec![0.0; width], 1.0);
        };
        let after = |(card, _)| {
            let mut next = position.clone();
            next.reveal(card, |_| {}).expect("the card is possible");
            next
        };
        let outcomes: Vec<_> = cards.odds().map(after).collect();
        evaluate(&self.evaluator, &outcomes.iter().collect::<Vec<_>>(), &mut self.scratch);
        let chances = |index| self.scratch.values(index);
        let expected =
            mean(cards.odds().enumerate().map(|(index, (_, odds))| (odds as f32, chances(index))));
        let taken = chances(cards.odds().take_while(|&(other, _)| other != card).count()).into();
        ValueEstimate { expected, taken, trace: 1.0 }
    }

    fn reveal(&mut self, card: Rank) {
        self.episode.reveal(&mut self.position, card);
        if let Some(turn) = self.record.as_mut().and_then(|record| record.turns.last_mut()) {
            turn.cards.push(card);
        }
    }
}

fn evaluate(evaluator: &dyn Evaluator, positions: &[&Position], out: &mut Evaluations) {
    out.fill(evaluator, positions).expect("a model always answers");
}
