//! Every setting of a run, with its default and the comment that `--print-config` shows.

mod stages;
mod text;

use std::collections::HashSet;

use peace_agents::AgentSpec;
use peace_env::{Reward, Rules, View};
use peace_models::{Architecture, Shape};
use serde::{Deserialize, Serialize};

use crate::algorithms::Algorithm;
use crate::algorithms::ppo::{Ppo, PpoSettings};
use crate::algorithms::search::{Search, SearchSettings};
use crate::optimiser::OptimiserSettings;
use crate::settings::{
    Count, Device, Format, Fraction, Opponent, Positive, Real, RulesMix, Weight, WeightedRules,
    Width, settings,
};

use stages::Stages;
pub(crate) use text::ConfigFile;

/// Every learning algorithm. One that has settings also has a section of [`Config`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Algo {
    #[serde(alias = "Search", alias = "SEARCH")]
    Search,
    #[serde(alias = "Ppo", alias = "PPO")]
    Ppo,
}

impl Config {
    pub(crate) fn algorithm(&self) -> Box<dyn Algorithm + '_> {
        match self.algo {
            Algo::Search => Box::new(Search(&self.search)),
            Algo::Ppo => Box::new(Ppo { settings: &self.ppo, search: &self.search }),
        }
    }

    /// Every agent that its games seat at any stage, once.
    pub(crate) fn opponents(&self) -> Vec<AgentSpec> {
        let first = self.league.agents.iter().chain(&self.styles.agents).map(|it| &it.agent);
        let mut seen = HashSet::new();
        first.chain(self.stages.opponents()).filter(|&spec| seen.insert(spec)).cloned().collect()
    }

    pub(crate) fn overlaps(&self) -> bool {
        self.overlap.unwrap_or(!self.algorithm().needs().is_on_policy)
    }

    /// Sets the keys that the first release did not have to what it did.
    pub(crate) fn keep_the_first_releases_ways(&mut self) {
        (self.network.architecture, self.overlap) = (Some(Architecture::Deepsets), Some(false));
        (self.optimiser.momentum, self.optimiser.muon_iterations) = (Real(0.9), Count(5));
        self.search.late_starts = Real(0.0);
    }

    /// The rules that strength is measured under.
    pub(crate) fn main_rules(&self) -> Rules {
        self.tables.0[0].rules
    }
}

settings!(Config {
    /// The version of this file's format.
    format: Format = Format,
    /// "search" (search-guided self-play) or "ppo".
    algo: Algo = Algo::Search,
    /// "win", or "place", which pays from 1 for the winner down to 0 for the last.
    reward: Reward = Reward::Win,
    /// Drawn at random unless it is set.
    seed: Option<Count<0, { i64::MAX }>> = None,
    /// A model file to start from, or "shipped".
    init: Option<String> = None,
    /// The rules of the games, by share. A table takes players, decks, reinforcement_decks,
    /// blind_attacks and share. Strength is measured at the first.
    tables: RulesMix = RulesMix(vec![WeightedRules { rules: Rules::default(), share: 1.0 }]),
    /// An update plays this many games, then learns.
    games_per_update: Count<1, 100_000> = Count(64),
    /// Learns from each update's games while the next are played, by weights that are then one update
    /// old. Unless it is set, search does so and PPO does not.
    overlap: Option<bool> = None,
    /// All cores unless it is set. It never changes the result.
    threads: Option<Count<1, 1024>> = None,
    /// Where gradients are worked out: "cpu", "cuda", "cuda:N" or "mps". Games use the CPU.
    device: Device = Device(tch::Device::Cpu),
    /// Keeps the clock out of the model files, so that a resumed run equals an unbroken one.
    deterministic: bool = false,
    /// Settings that change during the run, such as [{ after_games = 50000, search.late_starts = 0 }].
    /// They can set tables and the keys of [league], [styles], [optimiser], [search] and [ppo].
    stages: Stages = Stages::default(),
    [
        /// Training stops at the first of these limits, or after ten minutes if none is set.
        budget: Budget,
        /// The network's size and input. With `init` the defaults are that model's, and it can grow.
        network: NetworkSettings,
        /// One seat is the learner's. The others are filled by these shares.
        league: League,
        /// Games in which the learner has one seat, reads the others' styles and learns to beat them.
        /// They need algo = "search" and the architecture "deepsets3".
        styles: StyleSettings,
        /// How both learners follow their gradients, with Muon and AdamW.
        optimiser: OptimiserSettings,
        /// For algo = "search". ppo.late_search takes those from late_sims to lambda.
        search: SearchSettings,
        /// For algo = "ppo".
        ppo: PpoSettings,
        /// Matches that the network plays, without search, while it trains.
        evaluation: Evaluation,
        /// What is kept on disk.
        checkpoints: Checkpoints,
    ]
});

settings!(Budget {
    /// By the clock.
    minutes: Option<Positive<10_000_000>> = None,
    /// Training games; those of evaluations do not count.
    games: Option<Count<1, 1_000_000_000_000>> = None,
    /// Rounds of playing and learning.
    updates: Option<Count<1, 1_000_000_000>> = None,
});

settings!(NetworkSettings {
    /// "deepsets2" (the default), "deepsets", or "deepsets3", which can read styles.
    architecture: Option<Architecture> = None,
    /// The numbers that describe each seat: a multiple of 16, up to 512. By default 64.
    width: Option<Width> = None,
    /// Residual blocks. By default 2.
    blocks: Option<Count<1, 12>> = None,
    /// "counted" (all that a perfect memory knows; the default) or "table" (what lies there now).
    view: Option<View> = None,
});

settings!(League {
    /// The network that is learning.
    current: Weight = Real(0.95),
    /// Its earlier checkpoints, which play as `policy` does.
    past: Weight = Real(0.05),
    /// Any agents, such as [{ agent = "greedy", share = 0.1 }].
    agents: Vec<Opponent> = Vec::new(),
});

settings!(StyleSettings {
    /// Their share of all games. The others are seated by [league].
    games: Fraction = Real(0.0),
    /// The share of them in which one rival fills every other seat.
    alike: Fraction = Real(0.6),
    /// The rivals are drawn by the next four shares. This is the network's policy without styles.
    current: Weight = Real(0.3),
    /// Its earlier checkpoints, which read styles too.
    past: Weight = Real(0.1),
    /// Rivals with random likes, dislikes and temperatures, new ones for each game.
    personas: Positive<1000> = Real(0.35),
    /// Any agents, such as [{ agent = "greedy", share = 0.1 }].
    agents: Vec<Opponent> = Vec::new(),
});

settings!(Evaluation {
    /// Updates between evaluations. There are a few more early on, and one at the end.
    every: Count<1, 1_000_000_000> = Count(160),
    /// Games against each table.
    games: Count<1, 10_000_000> = Count(1000),
    /// The baselines, each filling a table.
    against: Vec<AgentSpec> = ["greedy", "heuristic"].iter().flat_map(|name| name.parse()).collect(),
});

settings!(Checkpoints {
    /// The whole state is saved after the first update that ends this long after the last save.
    seconds: Real<false, 86_400> = Real(30.0),
    /// Earlier models. Beyond this many, the one whose neighbours lie closest together goes.
    kept: Count<2, 1000> = Count(16),
    /// Rounds the models' weights to 16 significant bits, so that the files compress better.
    round_weights: bool = false,
    /// Divides the saved models' value logits, to calibrate them. From 0.1; below 1 is more confident.
    value_temperature: Positive<10> = Real(1.0),
});

impl NetworkSettings {
    pub(crate) fn shape(&self) -> Shape {
        let default = Self::default_shape();
        let width = self.width.map_or(default.width(), |width| width.0);
        let blocks = self.blocks.map_or(default.blocks(), Count::get);
        let shape = Shape::new(width, blocks).expect("both were checked as they were read");
        shape.with_architecture(self.architecture.unwrap_or(default.architecture()))
    }

    pub(crate) fn default_shape() -> Shape {
        Shape::default().with_architecture(Architecture::Deepsets2)
    }

    pub(crate) fn view(&self) -> View {
        self.view.unwrap_or_default()
    }

    /// Sets whatever is not yet set.
    pub(crate) fn complete(&mut self, shape: Shape, view: View) {
        self.architecture.get_or_insert(shape.architecture());
        self.width.get_or_insert(Width(shape.width()));
        self.blocks.get_or_insert(Count(shape.blocks() as u64));
        self.view.get_or_insert(view);
    }
}

impl League {
    /// Whether the learner only ever meets fixed agents, and so learns a best response to them.
    pub(crate) fn is_fixed(&self) -> bool {
        self.current.0 + self.past.0 == 0.0
    }
}
