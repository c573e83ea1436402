//! Saving an environment, and checking a saved one before it goes on.

use serde::{Deserialize, Serialize};

use super::{Env, State};
use crate::notation::format_tag;
use crate::{EnvConfig, EnvError, Opponents, Record, Seat};

/// An environment midway, for serde. It holds all but the opponents themselves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedEnv {
    format: Format,
    config: EnvConfig,
    state: State,
}

format_tag!("peace-env/1");

impl Env {
    /// The state, ready for serde.
    pub fn save(&self) -> SavedEnv {
        SavedEnv { format: Format, config: self.config, state: self.state.clone() }
    }

    /// Goes on from a saved state. Pass opponents if, and only if, the saved environment had them.
    ///
    /// A pool is drawn from again. If it has changed since the deal, or this was a fork, pass the
    /// [seated ones](Env::seated_opponents) and then [set](Env::set_opponents) the pool.
    pub fn restore(saved: SavedEnv, opponents: Option<Opponents>) -> Result<Self, EnvError> {
        let SavedEnv { config, state, .. } = saved;
        opponents.iter().try_for_each(|opponents| opponents.check(config.rules))?;
        let (players, position) = (config.rules.players(), state.game.position());
        let seated = |learner: Seat| {
            learner.index() < players
                && state.agent_rngs.len() == players
                && (!state.running || position.turn() == learner)
        };
        if position.rules() != config.rules || !state.learner.is_none_or(seated) {
            return Err(EnvError::Restore("its game does not fit its options".into()));
        }
        let leads_here = |record: &Record| record.play_through(|_, _| {}).as_ref() == Ok(position);
        if !state.record.as_deref().is_none_or(leads_here) {
            return Err(EnvError::Restore("its record does not lead to its game".into()));
        }
        match (state.learner, &opponents) {
            (Some(_), None) => return Err(EnvError::Restore("it needs its opponents".into())),
            (None, Some(_)) if state.running => {
                return Err(EnvError::Restore("it had no opponents".into()));
            }
            _ => {}
        }
        let mut env = Self { config, opponents, seated: None, state };
        env.seat_opponents(env.state.next_game.wrapping_sub(1));
        if env.state.record.is_none() && env.state.running {
            env.start_record(None);
        }
        Ok(env)
    }
}
