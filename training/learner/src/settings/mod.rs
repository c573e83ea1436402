//! The parts that a configuration is made of.

mod values;

pub(crate) use values::{
    Count, Device, Format, Fraction, Opponent, Positive, Real, RulesKeys, RulesMix, Weight,
    WeightedRules, Width,
};

/// A key, the lines of its comment, and the keys below it if it is a section.
pub(crate) struct Key(
    pub(crate) &'static str,
    pub(crate) &'static [&'static str],
    pub(crate) &'static [Key],
);

/// Declares keys with their defaults and comments, and then in brackets any sections below them.
macro_rules! settings {
    ($name:ident {
        $($(#[doc = $doc:literal])+ $key:ident: $type:ty = $default:expr,)*
        $([$($(#[doc = $section_doc:literal])+ $section:ident: $section_type:ident,)*])?
    }) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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
            pub(crate) const KEYS: &[$crate::settings::Key] = &[
                $($crate::settings::Key(stringify!($key), &[$($doc),+], &[]),)*
                $($($crate::settings::Key(stringify!($section), &[$($section_doc),+], $section_type::KEYS),)*)?
            ];
        }
    };
}

pub(crate) use settings;
