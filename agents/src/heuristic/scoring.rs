//! Which rules of thumb apply to a move, and how strongly.

use peace_env::{Card, Move, MoveClass, Position, Rank};

use super::outlook::{Outlook, Rival, dot, is_low, lives};
use super::weights::{RankWeights, Score, Stage, Variation, blind, flip, loss, pass, tie, win};

/// Calls `visit` with a move of each legal class and its score.
pub(super) fn for_each_score(
    position: &Position,
    variation: Option<Variation>,
    mut visit: impl FnMut(Move, &Score),
) {
    let outlook = Outlook::new(position);
    let stage = match (position.main_pile(), position.players_in()) {
        (1.., _) => Stage::Gathering,
        (0, 3..) => Stage::Melee,
        (0, _) => Stage::Duel,
    };
    let mut last_rival: Option<Rival> = None;
    position.for_each_class(|class, mv| {
        let score = &mut Score::new(stage, variation);
        if let Move::Attack { seat, .. } = mv {
            // Classes come seat by seat, so each opponent is sized up once.
            last_rival.take_if(|rival| rival.seat != seat);
            let rival = last_rival.get_or_insert_with(|| outlook.rival(seat));
            match class {
                MoveClass::Win(_, theirs) => outlook.weigh_win(rival, theirs, score),
                MoveClass::Tie(_, both) => outlook.weigh_tie(rival, both, score),
                MoveClass::Loss(_, mine) => outlook.weigh_loss(rival, mine, score),
                MoveClass::Blind(_, theirs) => outlook.weigh_blind(theirs, score),
                _ => {}
            }
        } else if mv == Move::Flip {
            outlook.weigh_flip(score);
        } else {
            outlook.weigh_pass(score);
        }
        visit(mv, score);
    });
}

fn weigh_rank(weights: &RankWeights, rank: Rank, worth: f32, score: &mut Score) {
    score.add(weights.any, 1.0);
    score.add(weights.height, rank.index() as f32 / 12.0);
    score.add(weights.low, is_low(rank));
    score.add(weights.king, rank == Rank::King);
    score.add(weights.ace, rank == Rank::Ace);
    score.add(weights.worth, worth);
}

impl Outlook<'_> {
    fn my_ranks(&self) -> impl Iterator<Item = Rank> {
        self.me.zone().face_up().map(|(_, rank)| rank)
    }

    fn is_exposed(&self, mine: Rank) -> bool {
        self.threats[mine.index()] > 0.0
    }

    /// From near 0 for a full main pile to 1 for its last card.
    fn pile_ending(&self) -> f32 {
        f32::from(self.position.main_pile() > 0) * 4.0 / (3 + self.position.main_pile()) as f32
    }

    fn weigh_win(&self, rival: &Rival, theirs: Rank, score: &mut Score) {
        let (index, draw) = (theirs.index(), &rival.draw);
        weigh_rank(&win::RANK, theirs, self.worth[index], score);
        for mine in self.my_ranks() {
            let (worth, is_threat) = (self.my_worth[mine.index()], f32::from(theirs.beats(mine)));
            let is_safe_after = f32::from(self.threats[mine.index()] == is_threat);
            score.add(win::THREAT, worth * is_threat);
            score.add(win::LAST_THREAT, worth * is_threat * is_safe_after);
            score.add(win::NEW_THREAT, worth * is_safe_after * draw.beats[mine.index()]);
            score.add(win::NEW_TIE, worth * draw.odds[mine.index()]);
            score
                .add(win::HOSTILE, worth * f32::from(rival.player.zone().victims().contains(mine)));
        }
        score.add(win::THREAT_TO_RESERVES, self.harm_to_reserves[index]);
        // A card is no help against its owner's other cards.
        let mut ally = self.unlocks[index];
        let beside = rival.player.zone().ranks() & theirs.victims();
        for rank in beside.iter().filter(|&rank| !self.prey.contains(rank)) {
            ally -= self.worth[rank.index()];
        }
        score.add(win::ALLY, ally);
        score.add(win::NEW_ALLY, dot(&draw.odds, &self.unlocks));
        score.add(win::NEW_WORTH, draw.worth);
        score.add(win::NEW_PREY, self.prey.iter().map(|rank| draw.odds[rank.index()]).sum::<f32>());
        let prize = |rank: Rank| draw.odds[rank.index()] * self.worth[rank.index()];
        score.add(win::NEW_PRIZE, self.prey.iter().map(prize).sum::<f32>());
        score.add(win::NEW_HARM, dot(&draw.odds, &self.harm));
        score.add(win::OWNERS_WORTH, rival.worth[index]);
        let can_wait = self.my_ranks().any(|mine| mine.beats(theirs) && !self.is_exposed(mine));
        score.add(win::LAST_CHANCE, self.worth[index] * f32::from(!can_wait));
        score.add(win::UNCONTESTED, !self.is_exposed(theirs));
        score.add(win::LEADER, rival.share);
        score.add(win::FEW_LIVES, 1.0 / lives(rival.player));
        score.add(win::GAP, !draw.exists);
        score.add(win::KNOCKOUT, lives(rival.player) == 1.0);
        let hides = rival.player.zone().count(Card::FaceDown) > 0;
        score.add(win::HIDING, hides);
        score.add(win::ONLY_HIDDEN_LEFT, hides & (lives(rival.player) == 2.0));
        score.add(win::DISTANCE, rival.distance);
        score.add(win::PILE_ENDING, self.pile_ending());
    }

    fn weigh_tie(&self, rival: &Rival, both: Rank, score: &mut Score) {
        if !self.my_draw.exists && !rival.draw.exists {
            // The defender wins such a tie.
            return self.weigh_loss(rival, both, score);
        }
        let worth = self.worth[both.index()];
        weigh_rank(&tie::RANK, both, worth, score);
        let (mine, theirs) = (self.my_draw.or_fighting_on(both), rival.draw.or_fighting_on(both));
        let edge = dot(&theirs.odds, &mine.beats) - dot(&mine.odds, &theirs.beats);
        score.add(tie::EDGE, edge);
        score.add(tie::EDGE_WORTH, worth * edge);
        score.add(tie::EXPOSED, worth * f32::from(self.is_exposed(both)));
        score.add(tie::OUT_OF_REACH, worth * f32::from(!self.prey.contains(both)));
        for mine in self.my_ranks().filter(|&mine| both.beats(mine)) {
            score.add(tie::THREAT, self.my_worth[mine.index()]);
        }
        score.add(tie::MY_STAKE, mine.worth);
        score.add(tie::THEIR_STAKE, theirs.worth);
        score.add(tie::MY_GAP, !mine.exists);
        score.add(tie::THEIR_GAP, !theirs.exists);
        score.add(tie::NEW_REACH, dot(&self.my_draw.odds, &self.unlocks));
        score.add(tie::LEADER, rival.share);
        score.add(tie::AHEAD, self.my_share());
        score.add(tie::SPOILS_WASTED, (1..=2).contains(&self.position.main_pile()));
        score.add(tie::PILE_ENDING, self.pile_ending());
    }

    fn weigh_loss(&self, rival: &Rival, mine: Rank, score: &mut Score) {
        let (worth, draw) = (self.my_worth[mine.index()], &self.my_draw);
        weigh_rank(&loss::RANK, mine, worth, score);
        let (mut copies, mut best_other) = (0, 0.0_f32);
        for other in self.my_ranks() {
            copies += usize::from(other == mine || (is_low(other) && is_low(mine)));
            best_other = best_other.max(f32::from(other != mine) * self.my_worth[other.index()]);
            score.add(loss::ARMS, f32::from(mine.beats(other)) * self.my_worth[other.index()]);
        }
        score.add(loss::HARM, self.harm[mine.index()]);
        score.add(loss::SPARE, copies > 1);
        score.add(loss::BEST_OTHER, best_other);
        score.add(loss::EXPOSED, worth * f32::from(self.is_exposed(mine)));
        score.add(loss::NEW_WORTH, dot(&draw.odds, &self.my_worth));
        score.add(loss::NEW_REACH, dot(&draw.odds, &self.unlocks));
        score.add(loss::GAP, !draw.exists);
        score.add(loss::FEW_LIVES, 1.0 / lives(self.me));
        score.add(loss::LAST_CARD, lives(self.me) == 1.0);
        score.add(loss::HIDING, self.me.zone().count(Card::FaceDown) > 0);
        score.add(loss::LEADER, rival.share);
        score.add(loss::PILE_ENDING, self.pile_ending());
    }

    fn weigh_blind(&self, theirs: Rank, score: &mut Score) {
        self.weigh_flip(score);
        let chance = self.unseen.beats[theirs.index()];
        score.add(blind::ANY, 1.0);
        score.add(blind::CHANCE, chance);
        score.add(blind::PRIZE, chance * self.worth[theirs.index()]);
        score.add(blind::TIE, self.unseen.odds[theirs.index()]);
    }

    fn weigh_flip(&self, score: &mut Score) {
        let odds = &self.unseen.odds;
        score.add(flip::ANY, 1.0);
        score.add(flip::WORTH, dot(odds, &self.my_worth));
        score.add(flip::REACH, dot(odds, &self.unlocks));
        score.add(flip::EXPOSED, dot(odds, &Rank::ALL.map(|rank| self.is_exposed(rank).into())));
        score.add(flip::FEW_LIVES, 1.0 / lives(self.me));
    }

    fn weigh_pass(&self, score: &mut Score) {
        let (passes, players_in) = (self.position.passes(), self.position.players_in());
        score.add(pass::FORCES_NEXT, passes + 1 >= players_in);
        score.add(pass::RETURNS_TO_ME, passes == 0);
        score.add(pass::AHEAD, self.my_share());
        score.add(pass::HIDING, self.me.zone().count(Card::FaceDown) > 0);
        for mine in self.my_ranks() {
            score
                .add(pass::EXPOSED, self.my_worth[mine.index()] * f32::from(self.is_exposed(mine)));
        }
    }
}
