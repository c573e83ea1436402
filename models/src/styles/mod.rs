//! What one seat has seen of how the others play.

mod habits;

use peace_env::{History, Move, Position, Rules, Seat};

use crate::Evaluator;
use habits::{CAPTURE, OF_CAPTURES};
pub use habits::{HABITS, for_each_habits};

/// How often each habit was shown and how often lacking, while the main pile lasted and after.
const COUNTS: usize = 4 * HABITS;
/// Whether a seat is the viewer or a rival, its own counts, and those of all rivals together.
pub const STYLE_FEATURES: usize = 2 + 2 * COUNTS;
/// A habit's features grow with its evidence until it has been seen this often.
const CONVINCING: f32 = 16.0;
/// A feature's largest value. Many are set at once, and larger ones would drown the position's own.
const LARGEST_FEATURE: f32 = 0.5;
/// Styles are not read at more seats than this, since the shipped model met no larger table.
const LARGEST_TABLE: usize = 12;

type Counts = [[[u16; HABITS]; 2]; 2];

/// How often each of a seat's rivals has shown each habit in this game, when it had the choice.
///
/// The counts for the time after the main pile are kept apart, so that an opponent who changes its
/// ways is found out within a few moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Styles {
    viewer: Seat,
    by_seat: Vec<Counts>,
}

impl Styles {
    /// Whether `evaluator` reads styles in a game by these rules.
    pub fn are_read_by(evaluator: &dyn Evaluator, rules: Rules) -> bool {
        evaluator.reads_styles() && rules.players() <= LARGEST_TABLE
    }

    /// What `viewer` knows before the first move.
    pub fn new(rules: Rules, viewer: Seat) -> Self {
        Self { viewer, by_seat: vec![Counts::default(); rules.players()] }
    }

    /// What the mover of `position` knows from `history`, unless that is not a game by its rules.
    pub fn of(position: &Position, history: History) -> Option<Self> {
        let mut styles = Self::new(position.rules(), position.turn());
        history.for_each_move(|position, mv| styles.observe(position, mv)).ok()?;
        Some(styles)
    }

    /// The seat whose rivals the others are.
    pub fn viewer(&self) -> Seat {
        self.viewer
    }

    /// Counts `mv`, if it is a rival's legal move in `position`.
    pub fn observe(&mut self, position: &Position, mv: Move) {
        let rival = self
            .by_seat
            .get_mut(position.turn().index())
            .filter(|_| position.turn() != self.viewer);
        let Some((counts, chosen)) = rival.and_then(|it| Some((it, position.class_of(mv)?))) else {
            return;
        };
        let (mut shown, mut could_show, mut could_lack) = (0, 0, 0);
        for_each_habits(position, |class, _, habits| {
            let lacking = !habits & if habits & CAPTURE == 0 { !OF_CAPTURES } else { u32::MAX };
            (could_show, could_lack) = (could_show | habits, could_lack | lacking);
            shown |= if class == chosen { habits } else { 0 };
        });
        let open = could_show & could_lack & if shown & CAPTURE == 0 { !OF_CAPTURES } else { !0 };
        let stage = &mut counts[usize::from(position.main_pile() == 0)];
        for (counts, habits) in stage.iter_mut().zip([open & shown, open & !shown]) {
            for (habit, count) in counts.iter_mut().enumerate() {
                *count = count.saturating_add((habits >> habit & 1) as u16);
            }
        }
    }

    /// The network's inputs, by seat.
    pub fn features(&self) -> Vec<[f32; STYLE_FEATURES]> {
        let mut together = Counts::default();
        for counts in &self.by_seat {
            let sums = together.as_flattened_mut().as_flattened_mut();
            for (sum, count) in sums.iter_mut().zip(counts.as_flattened().as_flattened()) {
                *sum = sum.saturating_add(*count);
            }
        }
        let mut shared = [0.0; STYLE_FEATURES];
        write(&together, &mut shared[2 + COUNTS..]);
        let of_seat = |(seat, counts)| {
            let mut features = shared;
            features[usize::from(seat != self.viewer.index())] = 1.0;
            write(counts, &mut features[2..]);
            features
        };
        self.by_seat.iter().enumerate().map(of_seat).collect()
    }
}

fn write(counts: &Counts, features: &mut [f32]) {
    for ([shown, lacking], features) in counts.iter().zip(features.chunks_exact_mut(2 * HABITS)) {
        for habit in 0..HABITS {
            let [shown, lacking] = [f32::from(shown[habit]), f32::from(lacking[habit])];
            let evidence = ((shown + lacking) / CONVINCING).min(1.0).sqrt();
            let weight = LARGEST_FEATURE * evidence / (shown + lacking).max(1.0);
            (features[habit], features[HABITS + habit]) = (weight * shown, weight * lacking);
        }
    }
}
