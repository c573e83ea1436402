//! Games for PPO: the policy draws its own moves, and GAE judges them.

use peace_env::{Agent, Game, Move, Position, Record, Reward, Rng};
use peace_models::{Evaluations, MoveLogit};
use rand::RngExt;

use crate::league::record_for;
use crate::outcomes::Outcomes;
use crate::returns::ValueEstimate;
use crate::trajectory::Trajectory;
use crate::{Job, PlayError, SearchConfig, Stats, StoredSample};

/// These are played side by side, and share their rules and the network's batches.
pub(crate) const GAMES_PER_TASK: u64 = 8;
/// At one move in this many, another is valued as well, since a search also asks about bad moves.
const MOVES_PER_ALTERNATIVE: usize = 10;

/// How moves are picked and judged. Nothing is discounted.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RolloutConfig {
    /// GAE's.
    pub lambda: f32,
    /// Whether to subtract what each move's cards were worth against their mean.
    pub remove_luck: bool,
    /// The share of the policy's moves that are made at random instead.
    pub random_moves: f64,
    /// The search that takes over from the policy once the main pile is gone.
    pub late_search: Option<SearchConfig>,
}

/// A game that is not over.
struct LiveGame<'a> {
    game: Game,
    opponents: Vec<Option<&'a dyn Agent>>,
    record: Option<Record>,
    trajectory: Trajectory,
}

impl LiveGame<'_> {
    fn wants_value(&self) -> bool {
        let mover = self.game.position().turn();
        self.opponents[mover.index()].is_none() || self.trajectory.expected.is_some()
    }
}

struct Task<'a> {
    job: &'a Job<'a>,
    config: RolloutConfig,
    scratch: Evaluations,
    samples: Vec<StoredSample>,
    rng: Rng,
}

/// Plays the task that starts with game number `first`.
pub(crate) fn play(
    job: &Job,
    config: RolloutConfig,
    first: u64,
) -> Result<(Vec<StoredSample>, Stats), PlayError> {
    let (count, mut rng) =
        (GAMES_PER_TASK.min(job.games.end - first), Rng::stream(job.seed, &[first]));
    let (rules, cards) = (job.league.draw_rules(&mut rng), rng.seed());
    let deal = |index| {
        let game = Game::new(rules, Rng::for_cards(cards.wrapping_add(index), 0));
        let opponents = job.league.draw_opponents(rules, &mut rng);
        let record = record_for(opponents.iter().flatten().copied(), game.position());
        LiveGame { game, opponents, record, trajectory: Trajectory::default() }
    };
    let mut games: Vec<_> = (0..count).map(deal).collect();
    let mut task = Task { job, config, scratch: Evaluations::new(), samples: Vec::new(), rng };
    let (mut evaluations, mut stats) = (Evaluations::new(), Stats::default());

    while !games.is_empty() {
        job.interrupt.check()?;
        let wanted = games.iter().filter(|live| live.wants_value());
        job.evaluate(wanted.map(|live| live.game.position()), &mut evaluations);
        let mut answers = (0..evaluations.len())
            .map(|index| (evaluations.win_chances(index), evaluations.moves(index)));
        for live in &mut games {
            let answer = if live.wants_value() { answers.next() } else { None };
            let mv = task.choose(live, answer.unwrap_or_default())?;
            let played = match &mut live.record {
                Some(record) => record.play(&mut live.game, mv, |_| {}),
                None => live.game.play(mv),
            };
            played.expect("the move is legal");
            stats.turns += 1;
        }
        for live in games.extract_if(.., |live| live.game.position().is_over()) {
            let outcome = job.outcome(live.game.position());
            live.trajectory.finish(&outcome, &mut task.samples, &mut stats, &mut task.rng);
            stats.games += 1;
        }
    }
    for sample in task.samples.iter_mut().filter(|_| job.reward != Reward::Win) {
        let position = sample.position().expect("its move was made");
        job.reward.values_to_shares(&position, &mut sample.win_chances);
    }
    Ok((task.samples, stats))
}

impl Task<'_> {
    /// The network's answer is empty unless the game wants a value.
    fn choose(
        &mut self,
        LiveGame { game, opponents, record, trajectory }: &mut LiveGame,
        (chances, moves): (&[f32], &[MoveLogit]),
    ) -> Result<Move, PlayError> {
        let RolloutConfig { lambda, remove_luck, random_moves, late_search } = self.config;
        let (job, position, rng) = (self.job, game.position(), &mut self.rng);
        trajectory.note_luck(chances);
        let has_choice = moves.len() > 1;
        let search = late_search.filter(|_| has_choice && position.main_pile() == 0);
        let mv = match (opponents[position.turn().index()], search) {
            (Some(agent), _) => {
                let mv = job.ask(agent, position, record.as_ref(), rng)?;
                // In a best response the network may take it that the mover is itself.
                if job.league.has_self_play() { trajectory.watch(position, mv) } else { mv }
            }
            (None, Some(search)) => {
                let mut targets = search.targets(job, job, position, rng)?;
                // PPO learns no places.
                targets.estimate.expected.truncate(chances.len());
                targets.estimate.taken.truncate(chances.len());
                trajectory.follow(position, targets)
            }
            (None, None) if has_choice && rng.random_bool(random_moves) => {
                trajectory.explore(position, moves[rng.below(moves.len())].mv, chances)
            }
            (None, None) => {
                trajectory.draw(position, moves, ValueEstimate::plain(chances, lambda), rng)
            }
        };
        if remove_luck {
            trajectory.expected = self.expected_after(position, mv);
            if has_choice && self.rng.below(MOVES_PER_ALTERNATIVE) == 0 {
                let other = moves[self.rng.below(moves.len())].mv;
                if let Some(expected) = self.expected_after(position, other) {
                    self.samples.extend(StoredSample::before_the_card(position, other, &expected));
                }
            }
        }
        Ok(mv)
    }

    /// Each seat's chance to win once the cards of `mv` are turned, if it turns any.
    fn expected_after(&mut self, position: &Position, mv: Move) -> Option<Vec<f32>> {
        let outcomes = Outcomes::of(position, mv, self.job, &mut self.scratch, &mut self.rng)?;
        self.samples.extend(outcomes.midway);
        Some(outcomes.expected)
    }
}
