//! Settings that check themselves as they are read, so that an error can point at its line.

use std::fmt;

use peace_env::Rules;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Count<const MIN: i64, const MAX: i64>(pub(crate) u64);

impl<const MIN: i64, const MAX: i64> Count<MIN, MAX> {
    pub(crate) fn get(self) -> usize {
        self.0 as usize
    }
}

impl<'de, const MIN: i64, const MAX: i64> Deserialize<'de> for Count<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match i64::deserialize(deserializer)? {
            count if (MIN..=MAX).contains(&count) => Ok(Self(count as u64)),
            count => Err(D::Error::custom(format!("it must be {MIN} to {MAX}, not {count}"))),
        }
    }
}

/// A number up to `MAX`, which is above zero if `POSITIVE` and otherwise at least zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Real<const POSITIVE: bool, const MAX: u32>(pub(crate) f64);

pub(crate) type Fraction = Real<false, 1>;
pub(crate) type Weight = Real<false, 1000>;
pub(crate) type Positive<const MAX: u32> = Real<true, MAX>;

impl<const POSITIVE: bool, const MAX: u32> Real<POSITIVE, MAX> {
    pub(crate) fn get(self) -> f32 {
        self.0 as f32
    }
}

impl<'de, const POSITIVE: bool, const MAX: u32> Deserialize<'de> for Real<POSITIVE, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if (0.0..=MAX.into()).contains(&number) && (number > 0.0 || !POSITIVE) {
            return Ok(Self(number));
        }
        let least = if POSITIVE { "above 0" } else { "at least 0" };
        Err(D::Error::custom(format!("it must be {least} and at most {MAX}, not {number}")))
    }
}

/// A network's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Width(pub(crate) usize);

impl<'de> Deserialize<'de> for Width {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let shape = peace_models::Shape::new(usize::deserialize(deserializer)?, 1);
        shape.map(|shape| Self(shape.width())).map_err(D::Error::custom)
    }
}

/// The version of the configuration's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Format;

const FORMAT: &str = "peace-train/1";

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(found: String) -> Result<Self, String> {
        if found == FORMAT {
            return Ok(Self);
        }
        Err(format!("the format is {found:?}, but this release reads {FORMAT:?}"))
    }
}

impl From<Format> for String {
    fn from(_: Format) -> Self {
        FORMAT.into()
    }
}

/// Where the gradients are worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Device(pub(crate) tch::Device);

impl TryFrom<String> for Device {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let name = name.trim().to_lowercase();
        let numbered = name.strip_prefix("cuda:").and_then(|number| number.parse().ok());
        Ok(Self(match (name.as_str(), numbered) {
            ("cpu", _) => tch::Device::Cpu,
            ("mps", _) => tch::Device::Mps,
            ("cuda", _) => tch::Device::Cuda(0),
            (_, Some(number)) => tch::Device::Cuda(number),
            _ => return Err(format!("it must be cpu, cuda, cuda:N or mps, not {name:?}")),
        }))
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            tch::Device::Cuda(number) => write!(f, "cuda:{number}"),
            tch::Device::Mps => f.write_str("mps"),
            _ => f.write_str("cpu"),
        }
    }
}

impl From<Device> for String {
    fn from(device: Device) -> Self {
        device.to_string()
    }
}

/// Rules, with their share of the games.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "RulesKeys", into = "RulesKeys")]
pub(crate) struct WeightedRules {
    pub(crate) rules: Rules,
    pub(crate) share: f64,
}

/// A table as it is written, with only what differs from the standard rules.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RulesKeys {
    pub(crate) players: Option<usize>,
    pub(crate) decks: Option<usize>,
    pub(crate) reinforcement_decks: Option<usize>,
    pub(crate) blind_attacks: Option<bool>,
    pub(crate) share: Option<Positive<1000>>,
}

impl TryFrom<RulesKeys> for WeightedRules {
    type Error = peace_env::RulesError;

    fn try_from(keys: RulesKeys) -> Result<Self, Self::Error> {
        let blind_attacks = keys.blind_attacks.unwrap_or(false);
        let rules =
            Rules::from_options(keys.players, keys.decks, keys.reinforcement_decks, blind_attacks)?;
        Ok(Self { rules, share: keys.share.map_or(1.0, |share| share.0) })
    }
}

impl From<WeightedRules> for RulesKeys {
    fn from(WeightedRules { rules, share }: WeightedRules) -> Self {
        let standard_decks = Rules::standard(rules.players()).map(Rules::decks);
        Self {
            players: Some(rules.players()),
            decks: Some(rules.decks()).filter(|&decks| Ok(decks) != standard_decks),
            reinforcement_decks: Some(rules.reinforcement_decks()).filter(|&count| count > 1),
            blind_attacks: rules.blind_attacks().then_some(true),
            share: Some(Real(share)),
        }
    }
}

/// One table or more.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct RulesMix(pub(crate) Vec<WeightedRules>);

impl<'de> Deserialize<'de> for RulesMix {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let tables = Some(Vec::deserialize(deserializer)?).filter(|tables| !tables.is_empty());
        tables.map(Self).ok_or_else(|| D::Error::custom("it needs at least one table"))
    }
}

/// An agent, with its share of the seats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Opponent {
    pub(crate) agent: peace_agents::AgentSpec,
    pub(crate) share: Positive<1000>,
}
