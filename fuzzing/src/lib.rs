//! Seeded mutation fuzzing for the tests of parsers. `PEACE_FUZZ_ROUNDS` makes it go on for longer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const ROUNDS: usize = 4000;
const SPLICES: &str = "0 1 2 9 255 256 65536 4294967295 18446744073709551615 1e999 0.5 nan inf - ? \
                       A K 10 a c null true \" ' \\ , ; : = # [ ] { } é \u{feff} \0 \r \n";

/// Gives `accepts` thousands of damaged copies of `sample`. It must both take some and refuse some.
///
/// If it panics, so does this, with the input.
pub fn fuzz(sample: &str, mut accepts: impl FnMut(&[u8]) -> bool) {
    let rounds = std::env::var("PEACE_FUZZ_ROUNDS")
        .map_or(ROUNDS, |rounds| rounds.parse().expect("PEACE_FUZZ_ROUNDS is a whole number"));
    let (mut rng, mut accepted) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
    let splices: Vec<_> = SPLICES.split(' ').collect();
    for _ in 0..rounds {
        let mut bytes = sample.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..=3) {
            damage(&mut bytes, &splices, &mut rng);
        }
        match catch_unwind(AssertUnwindSafe(|| accepts(&bytes))) {
            Ok(is_accepted) => accepted += usize::from(is_accepted),
            Err(_) => panic!("the input was b\"{}\"", bytes.escape_ascii()),
        }
    }
    assert!((rounds / 400..rounds - rounds / 40).contains(&accepted), "{accepted} were accepted");
}

/// Most edits fall on a value, so that the text stays well formed and gets past the syntax.
fn damage(bytes: &mut Vec<u8>, splices: &[&str], rng: &mut Xoshiro256PlusPlus) {
    let is_value = |byte: u8| matches!(byte, b'0'..=b'9' | b'A'..=b'Z' | b'?' | b'-');
    let anywhere = rng.random_ratio(1, 5);
    let places: Vec<_> = (0..bytes.len()).filter(|&at| anywhere || is_value(bytes[at])).collect();
    if places.is_empty() {
        return;
    }
    let [at, other] = [(); 2].map(|()| places[rng.random_range(0..places.len())]);
    match rng.random_range(0..10) {
        0 | 1 => drop(bytes.remove(at)),
        2 | 3 => bytes.swap(at, other),
        4 => drop(bytes.splice(at..at, bytes[at.min(other)..at.max(other)].to_vec())),
        _ => drop(bytes.splice(at..=at, splices[rng.random_range(0..splices.len())].bytes())),
    }
}
