//! What card counting says of a seat's cards. Endgames turn on who holds a card that nothing left
//! can beat, which a small network cannot work out from counts alone.

use std::sync::LazyLock;

use peace_env::{Player, Position, Rank, Seat};

use super::Writer;

pub(super) const FEATURES: usize = 28;
const DANGER_KNOTS: [f32; 8] = [0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 16.0];
const ANSWER_KNOTS: [f32; 4] = [0.0, 1.0, 2.0, 4.0];
const ANSWER_FEATURES: usize = ANSWER_KNOTS.len() + 5;

/// A number for each rank, padded to whole vectors.
pub(super) type ByRank = [f32; 16];

/// What one rank does to each other: 1 if it beats it, and a half in a tie.
pub(super) static HARM: LazyLock<[ByRank; Rank::COUNT]> = LazyLock::new(|| {
    Rank::ALL.map(|rank| {
        let mut harm = [0.0; 16];
        rank.victims().iter().for_each(|victim| harm[victim.index()] = 1.0);
        harm[rank.index()] = 0.5;
        harm
    })
});

pub(super) fn by_rank(counts: &[u8; Rank::COUNT]) -> ByRank {
    std::array::from_fn(|rank| counts.get(rank).copied().unwrap_or(0).into())
}

pub(super) fn plus(left: ByRank, factor: f32, right: &ByRank) -> ByRank {
    std::array::from_fn(|rank| left[rank] + factor * right[rank])
}

pub(super) fn sum(numbers: ByRank) -> f32 {
    let half: [f32; 8] = std::array::from_fn(|rank| numbers[rank] + numbers[rank + 8]);
    let quarter: [f32; 4] = std::array::from_fn(|rank| half[rank] + half[rank + 4]);
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
}

pub(super) fn dot(left: &ByRank, right: &ByRank) -> f32 {
    sum(std::array::from_fn(|rank| left[rank] * right[rank]))
}

/// A player's face-up cards, and those in its decks.
fn cards(player: &Player) -> [ByRank; 2] {
    let mut zone = [0.0; 16];
    player.zone().face_up().for_each(|(_, rank)| zone[rank.index()] += 1.0);
    [zone, plus(by_rank(player.deck().counts()), 1.0, &by_rank(player.next_deck().counts()))]
}

pub(super) struct Power {
    pub(super) held: ByRank,
    pub(super) unseen: ByRank,
}

/// One seat's cards against all the others.
pub(super) struct Standing {
    pub(super) zone: ByRank,
    pub(super) decks: ByRank,
    pub(super) theirs: ByRank,
    /// For each rank, how many of `theirs` beat it; a tie counts a half.
    pub(super) danger: ByRank,
    /// The chance that any one unseen card is this seat's face-down card.
    pub(super) own_share: f32,
}

impl Power {
    pub(super) fn new(position: &Position) -> Self {
        let piles = position.players().iter().filter(|player| player.is_in()).flat_map(cards);
        let held = piles.fold([0.0; 16], |held, pile| plus(held, 1.0, &pile));
        Self { held, unseen: by_rank(position.unseen().counts()) }
    }

    pub(super) fn standing(&self, position: &Position, seat: Seat) -> Standing {
        let [zone, decks] = cards(&position[seat]);
        let own_share = f32::from(position[seat].zone().face_down().is_some())
            / position.unseen().len().max(1) as f32;
        let others = plus(self.held, -1.0, &plus(zone, 1.0, &decks));
        let theirs = plus(others, 1.0 - own_share, &self.unseen);
        let danger =
            HARM.iter().zip(theirs).fold([0.0; 16], |sum, (harm, count)| plus(sum, count, harm));
        Standing { zone, decks, theirs, danger, own_share }
    }

    /// `showing` counts the face-up cards of all seats.
    pub(super) fn write(
        &self,
        standing: &Standing,
        showing: &[u16; Rank::COUNT],
        out: &mut Writer,
    ) {
        let Standing { zone, decks, danger, own_share, .. } = *standing;
        let (mine, harm) = (plus(zone, 1.0, &decks), &*HARM);
        let power = danger.map(|danger| (1.0 + danger).recip());

        for pile in [&zone, &decks] {
            let dangers =
                (0..Rank::COUNT).map(|rank| if pile[rank] > 0.0 { danger[rank] } else { f32::MAX });
            match dangers
                .fold(f32::MAX, |least, danger| if danger < least { danger } else { least })
            {
                f32::MAX => out.skip(DANGER_KNOTS.len()),
                least => out.knots(least, &DANGER_KNOTS),
            }
        }
        let [zone_power, deck_power] = [&zone, &decks].map(|pile| dot(pile, &power));
        out.value(zone_power);
        out.value(deck_power.min(4.0));
        out.value(2.0 * deck_power / sum(decks).max(1.0));

        // The opposing card on the table that this seat has most to fear: the highest, unless that
        // is an ace and the next does its cards more harm.
        let is_shown = |rank: &Rank| f32::from(showing[rank.index()]) > zone[rank.index()];
        let harm_by = |rank: Rank| dot(&mine, &harm[rank.index()]);
        let mut shown = Rank::ALL.into_iter().rev().filter(is_shown);
        let bully = match (shown.next(), shown.next()) {
            (Some(Rank::Ace), Some(other)) if harm_by(other) > harm_by(Rank::Ace) => other,
            (Some(highest), _) => highest,
            (None, _) => return out.skip(ANSWER_FEATURES),
        };
        let beating = |pile: &ByRank| {
            let not_beaten =
                sum(std::array::from_fn(|own| pile[own] * (1.0 - harm[bully.index()][own])));
            not_beaten - 0.5 * pile[bully.index()]
        };
        let (answers, ties, size) = (beating(&decks), decks[bully.index()], sum(decks).max(1.0));
        out.knots(answers, &ANSWER_KNOTS);
        out.value(2.0 * answers / size);
        out.value(ties.min(2.0));
        out.value(2.0 * ties / size);
        out.value(2.0 * own_share * beating(&self.unseen));
        out.value(harm_by(bully) / sum(mine).max(1.0));
    }
}
