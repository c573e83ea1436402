//! What matters about a duel, so that endgames which play alike are solved once.
//!
//! Casualties, seat numbers and the order of slots are dropped. So are the ranks themselves: cards
//! are numbered by their order, and neighbours that no opposing card can tell apart get one number.

use peace_env::{Card, Pile, Player, Position, Rank};

/// A set of ranks, a bit for each index.
type Ranks = u16;

/// A count takes four bits of a key.
const MOST_ALIKE: u8 = 15;

const ACE: Ranks = 1 << Rank::Ace.index();

/// The zones and counters, then the counts of the four decks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key([u64; 5]);

/// Whether every position that can follow `duel` has a key.
pub(super) fn fits(duel: &Position) -> bool {
    let in_play = |rank| 4 * duel.rules().decks() - duel.casualties().count(rank);
    Rank::ALL.into_iter().all(|rank| in_play(rank) <= MOST_ALIKE.into())
}

/// A duel that waits for a move, with the mover first.
pub(super) struct Sides<'a> {
    duel: &'a Position,
    players: [&'a Player; 2],
    /// Every rank that the side holds or may come to hold.
    reach: [Ranks; 2],
}

impl<'a> Sides<'a> {
    #[inline]
    pub(super) fn of(duel: &'a Position) -> Self {
        let mover = duel.turn().index();
        let players = [&duel.players()[mover], &duel.players()[1 - mover]];
        let [mut mine, mut theirs] = players.map(|player| {
            let held = player.zone().0.iter().fold(0, |held, card| match card {
                Card::FaceUp(rank) => held | 1 << rank.index(),
                Card::FaceDown => held | ranks_in(duel.unseen()),
                Card::Empty => held,
            });
            held | ranks_in(player.deck()) | ranks_in(player.next_deck())
        });
        // Only a player with a further deck keeps won cards.
        if players[0].decks_left() > 0 {
            mine |= theirs;
        }
        if players[1].decks_left() > 0 {
            theirs |= mine;
        }
        Self { duel, players, reach: [mine, theirs] }
    }

    /// Whether `side` shows a card that beats all that the other may ever hold. That card is never
    /// lost, so its owner wins.
    #[inline]
    pub(super) fn cannot_lose(&self, side: usize) -> bool {
        // A card that beats the highest, the highest but for the ace, and the lowest beats the rest.
        let reach = self.reach[1 - side];
        let extremes = [
            reach.ilog2(),
            (reach & !ACE).checked_ilog2().unwrap_or(reach.ilog2()),
            reach.trailing_zeros(),
        ];
        let beats_all =
            |rank: Rank| extremes.iter().all(|&index| rank.beats(Rank::ALL[index as usize]));
        self.players[side].zone().face_up().any(|(_, rank)| beats_all(rank))
    }

    #[inline]
    pub(super) fn key(&self) -> Key {
        let [mine, theirs] = self.reach;
        // The ace is one more high card unless it can meet a card that beats it.
        let low = ace_beaters();
        let exception =
            (mine & ACE != 0 && theirs & low != 0) || (theirs & ACE != 0 && mine & low != 0);
        let (low, ace) = if exception { (low, ACE) } else { (0, 0) };
        let piles = self.players.map(|player| [player.deck(), player.next_deck()]);
        let piles = piles.as_flattened();

        let (mut words, mut numbers) = ([0; 5], [0; Rank::COUNT]);
        let (mut groups, mut low_groups, mut last_kind, mut alike) = (0, 0, None, 0);
        let mut left = mine | theirs;
        while left != 0 {
            let (index, bit) = (left.trailing_zeros() as usize, left & left.wrapping_neg());
            left ^= bit;
            let kind = [mine, theirs, low, ace].map(|ranks| ranks & bit != 0);
            let counts: [u8; 4] = std::array::from_fn(|pile| piles[pile].counts()[index]);
            let cards: u8 = counts.iter().sum();
            let contested = mine & theirs & bit != 0;
            if contested || last_kind != Some(kind) || alike + cards > MOST_ALIKE {
                (groups, last_kind, alike) = (groups + 1, Some(kind), 0);
                low_groups += u64::from(low & bit != 0);
            }
            alike += cards;
            numbers[index] = groups;
            for (word, count) in words[1..].iter_mut().zip(counts) {
                *word += u64::from(count) << (4 * groups);
            }
        }

        let mut push = |nibble: u64| words[0] = words[0] << 4 | nibble;
        for player in self.players {
            let [a, b, c] = player.zone().0.map(|card| match card {
                Card::FaceUp(rank) => numbers[rank.index()],
                Card::FaceDown => 15,
                Card::Empty => 0,
            });
            let (least, most) = (a.min(b).min(c), a.max(b).max(c));
            [least, a + b + c - least - most, most].into_iter().for_each(&mut push);
            push(player.decks_left() as u64);
        }
        // At most two cards are unseen, so the lowest and the highest say it all.
        let unseen = ranks_in(self.duel.unseen());
        push(unseen.checked_ilog2().map_or(0, |highest| numbers[highest as usize]));
        push(numbers.get(unseen.trailing_zeros() as usize).copied().unwrap_or(0));
        push(low_groups);
        push(self.duel.passes().min(2) as u64);
        Key(words)
    }
}

#[inline]
fn ranks_in(pile: &Pile) -> Ranks {
    if pile.is_empty() {
        return 0;
    }
    pile.counts().iter().rev().fold(0, |ranks, &count| ranks << 1 | Ranks::from(count > 0))
}

#[inline]
fn ace_beaters() -> Ranks {
    let beaters = Rank::ALL.into_iter().filter(|rank| rank.beats(Rank::Ace));
    beaters.fold(0, |ranks, rank| ranks | 1 << rank.index())
}

/// Merging ranks and `cannot_lose` assume things of the rules that a new option may not keep.
#[cfg(test)]
#[test]
fn the_keys_were_thought_through_for_every_option_of_the_rules() {
    let rules = serde_json::to_value(peace_env::Rules::default()).unwrap();
    let options: Vec<_> = rules.as_object().unwrap().keys().collect();
    assert_eq!(options, ["blind_attacks", "decks", "players", "reinforcement_decks"]);
}
