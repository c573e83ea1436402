//! Numbers as reports write them.

use std::collections::HashSet;

use peace_host::printable;

/// "12,345".
pub(crate) fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// "31.4%" for 0.314.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// "72.1% to 77.2%".
pub(crate) fn percent_range([low, high]: [f64; 2]) -> String {
    format!("{} to {}", percent(low), percent(high))
}

/// "1 game", "1,000 games".
pub(crate) fn games(number: u64) -> String {
    format!("{} game{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// "once", "2 times". Faults count seats, so there can be more of them than games.
pub(crate) fn times(number: u64) -> String {
    if number == 1 { "once".into() } else { format!("{} times", grouped(number)) }
}

/// Each name in full, with a number if it would look like one before it.
pub(crate) fn labels(names: &[String]) -> impl Iterator<Item = String> {
    let mut shown = HashSet::new();
    names.iter().filter_map(move |name| {
        let numbered = (2_usize..).map(|number| format!("{name} ({number})"));
        [name.clone()].into_iter().chain(numbered).find(|label| shown.insert(printable(label)))
    })
}
