//! Playing on other machines, which share no files with this one.
//!
//! Orders and games are MessagePack with field names, so that a worker of another build refuses
//! a rule or setting that it does not know.

use std::ops::Range;
use std::sync::Arc;

use peace_agents::AgentSpec;
use peace_env::{Agent, AgentError, Interrupt, Reward, Rules};
use peace_models::Model;
use serde::{Deserialize, Serialize};

use crate::{Experience, Job, League, Method, Reading, Stats};

/// An agent's spec together with the contents of its model file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackedAgent {
    /// Without the option `model`.
    pub spec: String,
    /// What that option's file holds.
    #[serde(with = "serde_bytes")]
    pub model: Option<Vec<u8>>,
}

impl PackedAgent {
    /// Reads the model file that `spec` names, if it names one.
    pub fn new(spec: &AgentSpec) -> Result<Self, AgentError> {
        let model = spec.model_file().map(Model::load).transpose()?;
        let spec = spec.clone().with_model_file(None).to_string();
        Ok(Self { spec, model: model.map(|model| model.as_bytes().to_vec()) })
    }

    /// The policy of `model`, without search.
    pub fn policy(model: &Model) -> Self {
        Self { spec: "policy".into(), model: Some(model.as_bytes().to_vec()) }
    }

    /// Makes the agent. It plays as the original does, but may have another name.
    pub fn unpack(&self) -> Result<Arc<dyn Agent>, AgentError> {
        let spec: AgentSpec = self.spec.parse()?;
        Ok(match &self.model {
            Some(model) => spec.build_with_model(Arc::new(Model::from_bytes(model)?))?,
            None => spec.build()?,
        })
    }
}

/// The name and version of the messages between the learner and its workers.
pub const REMOTE_FORMAT: &str = "peace-selfplay/1";

/// Orders and games are only read by the release that wrote them.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// An opponent, with the hash of its model: a worker's shipped model could be another.
type Opponent = (PackedAgent, Option<String>);

/// A [`Job`], and how to play it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Order {
    #[serde(with = "serde_bytes")]
    model: Vec<u8>,
    tables: Vec<(Rules, f64)>,
    seats: Vec<(Option<Opponent>, f64)>,
    reading: Reading,
    reward: Reward,
    seed: u64,
    games: Range<u64>,
    method: Method,
}

/// What workers need to play any of `job`'s games. `opponents` are its league's agents, in order.
pub fn write_order(
    job: &Job,
    method: Method,
    opponents: impl IntoIterator<Item = PackedAgent>,
) -> Result<Vec<u8>, AgentError> {
    let mut opponents = opponents.into_iter();
    let mut seats = Vec::new();
    for (agent, share) in &job.league.seats {
        let opponent = match agent {
            Some(agent) => {
                Some((opponents.next().ok_or("an opponent is not packed")?, agent.model_hash()))
            }
            None => None,
        };
        seats.push((opponent, *share));
    }
    let (model, tables) = (job.model.as_bytes().to_vec(), job.league.tables.clone());
    let (reward, seed, games) = (job.reward, job.seed, job.games.clone());
    let reading = job.league.reading.clone();
    let order = Order { model, tables, seats, reading, reward, seed, games, method };
    Ok([rmp_serde::to_vec(RELEASE)?, rmp_serde::to_vec_named(&order)?].concat())
}

/// An order that a worker has read.
#[derive(Debug)]
pub struct OpenOrder {
    model: Model,
    league: League,
    reward: Reward,
    seed: u64,
    games: Range<u64>,
    method: Method,
}

impl OpenOrder {
    /// Loads the models of what [`write_order`] wrote.
    pub fn new(mut bytes: &[u8]) -> Result<Self, AgentError> {
        let unreadable =
            |cause| format!("the order is damaged, or comes from another build of Peace: {cause}");
        let release: String = rmp_serde::from_read(&mut bytes).map_err(unreadable)?;
        if release != RELEASE {
            return Err(
                format!("the learner is Peace {release:?}, but a worker {RELEASE:?}").into()
            );
        }
        let order: Order = rmp_serde::from_slice(bytes).map_err(unreadable)?;
        let mut league = League { tables: order.tables, seats: Vec::new(), reading: order.reading };
        for (opponent, share) in order.seats {
            league.seats.push((opponent.map(unpack_same).transpose()?, share));
        }
        let model = Model::from_bytes(&order.model)?;
        let Order { reward, seed, games, method, .. } = order;
        Ok(Self { model, league, reward, seed, games, method })
    }

    /// Plays the tasks that start within `piece`. The results of adjacent pieces can simply be joined.
    pub fn play(&self, piece: Range<u64>, interrupt: Interrupt) -> Result<Vec<u8>, AgentError> {
        let Self { model, league, reward, seed, games, method } = self;
        let job =
            Job { model, reward: *reward, league, seed: *seed, games: games.clone(), interrupt };
        let mut bytes = Vec::new();
        for first in method.tasks(&job).filter(|first| piece.contains(first)) {
            let (experience, stats) = method.play_task(&job, first)?;
            rmp_serde::encode::write_named(&mut bytes, &(first, experience, stats))?;
        }
        Ok(bytes)
    }
}

fn unpack_same((packed, hash): Opponent) -> Result<Arc<dyn Agent>, AgentError> {
    let agent = packed.unpack()?;
    if agent.model_hash() != hash {
        return Err(
            format!("{} has another model on a worker than on the learner", packed.spec).into()
        );
    }
    Ok(agent)
}

/// What [`Method::play`] would have returned, from workers' results. Each game must be there once.
pub fn read_games(
    mut bytes: &[u8],
    job: &Job,
    method: Method,
) -> Result<(Experience, Stats), AgentError> {
    let mut tasks = Vec::new();
    for wanted in method.tasks(job) {
        let (number, experience, stats): (u64, _, _) = rmp_serde::from_read(&mut bytes)
            .map_err(|_| format!("game {wanted} is missing or damaged"))?;
        if number != wanted {
            return Err(format!("game {number} came in place of game {wanted}").into());
        }
        tasks.push((experience, stats));
    }
    if !bytes.is_empty() {
        return Err("more came than the games that were ordered".into());
    }
    Ok(Experience::join(tasks))
}

#[cfg(test)]
mod tests {
    use peace_env::{Rng, View};
    use peace_models::Shape;

    use super::*;

    #[test]
    fn a_checkpoint_reads_styles_on_a_worker_too() {
        assert!(PackedAgent::policy(&Model::shipped()).unpack().unwrap().uses_history());
    }

    #[test]
    fn games_played_in_pieces_are_the_local_games() {
        let random =
            |seed| Model::random(Shape::new(16, 1).unwrap(), View::Counted, &mut Rng::new(seed));
        let specs =
            ["greedy", "policy"].map(|spec| PackedAgent::new(&spec.parse().unwrap()).unwrap());
        let packed = [[PackedAgent::policy(&random(2))].as_slice(), &specs].concat();
        let mut league = League::self_play(Rules::standard(3).unwrap());
        league.seats.extend(packed.iter().map(|agent| (Some(agent.unpack().unwrap()), 1.0)));
        let (interrupt, config) =
            (Interrupt::default(), Method::Search(crate::SearchConfig::default()));
        let job = Job {
            model: &random(1),
            reward: Default::default(),
            league: &league,
            seed: 3,
            games: 5..10,
            interrupt,
        };

        let order = write_order(&job, config, packed.clone()).unwrap();
        let play = |games| OpenOrder::new(&order).unwrap().play(games, interrupt).unwrap();
        let [first, second] = [5..7, 7..10].map(play);
        let read = |pieces: &[&[u8]]| {
            read_games(&pieces.concat(), &job, config).map_err(|error| error.to_string())
        };
        assert_eq!(read(&[&first, &second]).unwrap(), config.play(&job).unwrap());
        assert_eq!(read(&[&first]).unwrap_err(), "game 7 is missing or damaged");
        assert_eq!(read(&[&first, &first]).unwrap_err(), "game 5 came in place of game 7");
        assert!(read(&[&first, &second, &second]).unwrap_err().starts_with("more came"));

        let refusal = |order: &[u8]| OpenOrder::new(order).unwrap_err().to_string();
        assert!(refusal(&order[..order.len() / 2]).contains("damaged"));
        assert!(refusal(&rmp_serde::to_vec("99.0.0").unwrap()).contains("99.0.0"));
        let mut with_a_new_rule = order.clone();
        let key = order.windows(13).position(|key| key == b"blind_attacks").unwrap();
        with_a_new_rule[key..key + 5].copy_from_slice(b"sneak");
        assert!(refusal(&with_a_new_rule).contains("unknown field `sneak_attacks`"));
        let swapped = write_order(&job, config, packed.into_iter().rev()).unwrap();
        assert!(refusal(&swapped).contains("has another model"));
    }
}
