//! Every setting of a run, with its default and the comment that `--print-config` shows.

mod text;
pub(crate) mod values;

use peace_agents::AgentSpec;
use peace_env::{Rules, View};
use peace_models::Shape;
use peace_selfplay::{Estimator, Guidance};
use serde::{Deserialize, Serialize};

use values::{
    Algo, Count, Device, Format, Fraction, Opponent, Positive, Real, Table, Tables, Weight, Width,
};

/// A key, the lines of its comment, and the keys below it if it is a section.
pub(crate) struct Key(&'static str, &'static [&'static str], &'static [Key]);

macro_rules! settings {
    ($name:ident {
        $($(#[doc = $doc:literal])+ $key:ident: $type:ty = $default:expr,)*
        $([$($(#[doc = $section_doc:literal])+ $section:ident: $section_type:ident,)*])?
    }) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $name {
            $(pub(crate) $key: $type,)*
            $($(pub(crate) $section: $section_type,)*)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* $($($section: Default::default(),)*)? }
            }
        }

        impl $name {
            const KEYS: &[Key] = &[
                $(Key(stringify!($key), &[$($doc),+], &[]),)*
                $($(Key(stringify!($section), &[$($section_doc),+], $section_type::KEYS),)*)?
            ];
        }
    };
}

settings!(Config {
    /// The version of this file's format.
    format: Format = Format,
    /// "search" (search-guided self-play) or "ppo".
    algo: Algo = Algo::Search,
    /// Drawn at random unless it is set.
    seed: Option<u64> = None,
    /// A model file to start from, or "shipped".
    init: Option<String> = None,
    /// The rules of the games, by share. A table takes players, decks, reinforcement_decks,
    /// blind_attacks and share. Strength is measured at the first.
    tables: Tables = Tables(vec![Table { rules: Rules::default(), share: 1.0 }]),
    /// An update plays this many games, then learns.
    games_per_update: Count<1, 100_000> = Count(64),
    /// All cores unless it is set. It never changes the result.
    threads: Option<Count<1, 1024>> = None,
    /// Where gradients are worked out: "cpu", "cuda", "cuda:N" or "mps". Games use the CPU.
    device: Device = Device(tch::Device::Cpu),
    /// Keeps the clock out of the model files, so that a resumed run equals an unbroken one.
    deterministic: bool = false,
    [
        /// Training stops at the first of these limits, or after ten minutes if none is set.
        budget: Budget,
        /// The network's size and input. With `init` the defaults are that model's, and it can grow.
        network: NetworkSettings,
        /// One seat is the learner's. The others are filled by these shares.
        league: League,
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
    /// Its earlier checkpoints, playing without search.
    past: Weight = Real(0.05),
    /// Any agents, such as [{ agent = "greedy", share = 0.1 }].
    agents: Vec<Opponent> = Vec::new(),
});

settings!(OptimiserSettings {
    /// The peak, which is reached after 100 steps.
    learning_rate: Positive<1> = Real(0.003),
    /// The rate is divided by sqrt(1 + steps / decay_steps), whatever the budget.
    decay_steps: Count<1, 1_000_000_000_000> = Count(4000),
    /// Positions in a gradient step. Each 256 of them can use a core.
    batch: Count<16, 65_536> = Count(512),
    /// Each step shrinks the weights by this times the learning rate.
    weight_decay: Fraction = Real(0.01),
    /// The value loss counts this many times the policy's.
    value_weight: Weight = Real(8.0),
    /// The saved model averages the weights over about this share of the latest steps.
    averaging: Fraction = Real(0.03),
    /// Works out gradients in bfloat16: faster on a CPU or GPU made for it, and slower on others.
    half_precision: bool = false,
});

settings!(SearchSettings {
    /// Leaves evaluated for each move.
    sims: Count<1, 100_000> = Count(12),
    /// The same once the main pile is gone, when fewer cards can come and depth pays more.
    late_sims: Count<1, 100_000> = Count(12),
    /// The moves that share them, drawn from the policy.
    considered: Count<2, 1000> = Count(12),
    /// The exact solver may visit this many positions to give a small endgame's targets.
    solver_nodes: Count<0, 10_000_000> = Count(0),
    /// How strongly the policy's target prefers moves of higher value.
    sharpness: Positive<1000> = Real(25.0),
    /// How much of the network's own policy that target keeps.
    prior_weight: Fraction = Real(0.5),
    /// 1 draws each move from that target, and 0 takes its best.
    noise: Real<false, 10> = Real(1.0),
    /// The share of moves made at random, so that bad positions are valued well too.
    random_moves: Fraction = Real(0.01),
    /// TD(lambda): 0 learns values from the next position, and 1 from the game's end.
    lambda: Fraction = Real(0.9),
    /// Evaluates every card that could have come, and takes the luck out of the value targets.
    remove_luck: bool = true,
    /// The replay buffer keeps at most this many of the latest positions, about 30 bytes each.
    replay_positions: Count<1000, 1_000_000_000> = Count(1_000_000),
    /// How often a position is learned from, on average.
    reuse: Positive<100> = Real(2.0),
});

settings!(PpoSettings {
    /// GAE's lambda. Rewards are not discounted.
    lambda: Fraction = Real(0.8),
    /// Evaluates the cards that could have come, and takes their luck out of every advantage.
    remove_luck: bool = false,
    /// Once the main pile is gone, a search picks the moves and gives their targets. It needs
    /// remove_luck, and self-play in the league.
    late_search: bool = false,
    /// The share of the policy's moves made at random, so that bad positions are valued well too.
    random_moves: Fraction = Real(0.0),
    /// A move's probability gains nothing by changing by more than this share in an update.
    clip: Positive<1> = Real(0.2),
    /// The reward for keeping the policy's entropy high.
    entropy: Fraction = Real(0.03),
    /// Passes over each update's games.
    epochs: Count<1, 100> = Count(1),
});

settings!(Evaluation {
    /// Updates between evaluations. There are a few more early on, and one at the end.
    every: Count<1, 1_000_000_000> = Count(40),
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
});

impl Config {
    /// The rules that strength is measured under.
    pub(crate) fn main_rules(&self) -> Rules {
        self.tables.0[0].rules
    }

    pub(crate) fn estimator(&self) -> Estimator {
        Estimator {
            lambda: self.ppo.lambda.get(),
            remove_luck: self.ppo.remove_luck,
            random_moves: self.ppo.random_moves.0,
            late_search: self.ppo.late_search.then(|| self.search.guidance()),
        }
    }
}

impl NetworkSettings {
    pub(crate) fn shape(&self) -> Shape {
        let width = self.width.map_or(Shape::default().width(), |width| width.0);
        let blocks = self.blocks.map_or(Shape::default().blocks(), Count::get);
        Shape::new(width, blocks).expect("both were checked as they were read")
    }

    pub(crate) fn view(&self) -> View {
        self.view.unwrap_or_default()
    }

    /// Sets whatever is not yet set.
    pub(crate) fn complete(&mut self, shape: Shape, view: View) {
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

impl SearchSettings {
    pub(crate) fn guidance(&self) -> Guidance {
        Guidance {
            sims: self.sims.0 as u32,
            late_sims: self.late_sims.0 as u32,
            solver_nodes: self.solver_nodes.0,
            considered: self.considered.get(),
            sharpness: self.sharpness.get(),
            prior_weight: self.prior_weight.get(),
            noise: self.noise.get(),
            random_moves: self.random_moves.0,
            lambda: self.lambda.get(),
            remove_luck: self.remove_luck,
        }
    }
}

#[cfg(test)]
#[test]
fn the_benchmarks_of_self_play_use_the_default_search() {
    assert_eq!(SearchSettings::default().guidance(), Guidance::default());
}
