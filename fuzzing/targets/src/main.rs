//! libFuzzer, running the target that `PEACE_FUZZ_TARGET` names.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    peace_fuzz_targets::named(&std::env::var("PEACE_FUZZ_TARGET").expect("scripts/fuzz sets it"))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
