//! The rules, the environments and the stored formats, through the public API.

mod episodes;
mod formats;
mod history;
mod legality;
mod observations;
mod parsers;
mod positions;
mod properties;
mod records;
mod support;
mod vec_env;
mod worked_examples;
