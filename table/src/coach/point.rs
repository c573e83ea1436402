//! What speaks for a move: what it wins, avoids or forces. Each point is found by playing the move,
//! or the line that the search expects after it.

use peace_arena::findings::{Prospect, least_gap, play_certain};
use peace_env::{
    Card, Destination, Event, Fighter, Move, MoveClass, Pile, Position, Rank, RankSet, Seat,
};

use super::odds::{battle_odds, share_of};

const MOST_POINTS: usize = 3;
/// A chance under this would argue against the move.
const LIKELY: f64 = 0.5;

/// "You" is the player to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Point {
    WinsGame,
    ForcesWin,
    Takes {
        mine: Rank,
        seat: Seat,
        theirs: Rank,
        to: Destination,
    },
    PutsOut(Seat),
    LeavesGap(Seat),
    /// The card taken beats these of yours.
    Saves(RankSet),
    /// It is a tie or a blind attack.
    LikelyWins {
        odds: f64,
    },
    /// This share of the pile that you would draw from is higher than the card at stake.
    Upgrades {
        mine: Rank,
        share: f64,
    },
    /// A tie makes this seat draw from its own deck.
    Drains(Seat),
    FlipBeats {
        seat: Seat,
        theirs: Rank,
        odds: f64,
    },
    Forces(Seat),
    /// In its line you win this card, and lose none.
    ThenWins(Fighter),
    /// In its line only others fight.
    OthersFight {
        winner: Seat,
        loser: Fighter,
    },
    /// In the line of the other move you lose this card.
    AvoidsLoss {
        other: Move,
        mine: Rank,
        to: Seat,
    },
    /// Were this card taken, this share of those that could replace it is higher.
    KeepsWeakCard {
        seat: Seat,
        theirs: Rank,
        share: f64,
    },
    /// Taking its last card would leave the others one target fewer.
    KeepsIn(Seat),
    /// The other move would raise this rival's chance.
    HoldsBack {
        other: Move,
        seat: Seat,
        gain: f64,
    },
    NothingToTake,
    NothingToFear,
    StaysHidden,
    /// You may not pass, and this move risks no card.
    ActsSafely,
    /// You may not pass, no attack wins, and this is your lowest card.
    LeastLoss(Rank),
    /// A flip gives you one more card that may attack.
    AddsAttacker,
    /// A card from your own deck comes into play.
    BringsReserve,
    /// This middling card of yours ends up in that seat's deck.
    Burdens(Seat, Rank),
    /// A card that you could take beats a card of a third player.
    LeavesThreat {
        seat: Seat,
        theirs: Rank,
        victim: (Seat, Rank),
    },
    /// None of your face-up cards beats this one, but the tie may win it.
    Contests(Seat, Rank),
    Hopeless,
    NoBetter,
}

/// The weightiest points for `best` over `other`, and at least one.
pub(super) fn in_favour(
    position: &Position,
    best: &Prospect,
    other: Option<&Prospect>,
    exact: bool,
) -> Vec<Point> {
    let (mover, line) = (position.turn(), Line::of(position, &best.line));
    let chance = best.win_chances[mover.index()];
    if line.first.contains(&Event::GameWon { seat: mover }) {
        return vec![Point::WinsGame];
    } else if exact && chance == 0.0 {
        return vec![Point::Hopeless];
    }
    // With more players, a sure win can rest on the others' playing well against each other.
    let is_forced = exact && chance == 1.0 && position.players_in() == 2;
    let mut points = Vec::from_iter(is_forced.then_some(Point::ForcesWin));
    let Some(class) = position.class_of(best.mv) else { return vec![Point::NoBetter] };
    points.extend(own_merits(position, best.mv, class, &line));
    points.extend(line.promise(class, mover));
    // Nothing is said against a move that is as good, as far as the search can tell.
    let worse = other.filter(|it| chance - it.win_chances[mover.index()] >= least_gap(exact));
    let may_take = worse.is_none()
        && other.is_some_and(|it| matches!(position.class_of(it.mv), Some(MoveClass::Win(..))));
    points.extend(worse.and_then(|worse| avoided_loss(position, class, &line, worse)));
    if matches!(class, MoveClass::Pass | MoveClass::Flip | MoveClass::Loss(..)) && !may_take {
        points.extend(against_taking(position, worse));
    }
    points.extend(worse.and_then(|worse| held_back(position, best, worse)));
    points.extend(quiet_merits(position, class));
    points.truncate(MOST_POINTS);
    if points.is_empty() { vec![plain_effect(position, class)] } else { points }
}

/// For a move that no search could tell from the others.
fn plain_effect(position: &Position, class: MoveClass) -> Point {
    let has_reserve = position.main_pile() == 0 && !position[position.turn()].deck().is_empty();
    match class {
        MoveClass::Flip if !position.rules().blind_attacks() => Point::AddsAttacker,
        MoveClass::Loss(..) if has_reserve => Point::BringsReserve,
        MoveClass::Loss(seat, mine)
            if position.main_pile() > 0 && (Rank::Five..=Rank::Ten).contains(&mine) =>
        {
            Point::Burdens(seat, mine)
        }
        MoveClass::Tie(seat, rank)
            if position.main_pile() > 1
                && !position[position.turn()].zone().victims().contains(rank) =>
        {
            Point::Contests(seat, rank)
        }
        MoveClass::Pass => threat_to_others(position).unwrap_or(Point::NoBetter),
        _ => Point::NoBetter,
    }
}

/// The highest card of a rival that is threatened by a card which you leave in play.
fn threat_to_others(position: &Position) -> Option<Point> {
    let victims = position[position.turn()].zone().victims();
    let spared = targets(position).filter(|&(_, rank)| victims.contains(rank));
    let pairs = spared.flat_map(|card| targets(position).map(move |victim| (card, victim)));
    let threats = pairs.filter(|((seat, card), victim)| *seat != victim.0 && card.beats(victim.1));
    let ((seat, theirs), victim) = threats.max_by_key(|(_, (_, rank))| *rank)?;
    Some(Point::LeavesThreat { seat, theirs, victim })
}

/// A principal variation, played out.
struct Line {
    /// What its first move does for certain.
    first: Vec<Event>,
    /// The position after that move, which may wait for a card.
    after: Position,
    /// The winner and the loser of each later battle, with the number of moves before it.
    later: Vec<(usize, Fighter, Fighter)>,
    /// The seats of a battle that the line ends in, with its cards still to come.
    undecided: Vec<Seat>,
    moves: usize,
}

impl Line {
    fn of(position: &Position, moves: &[Move]) -> Self {
        let (mut first, mut after, mut later) = (Vec::new(), position.clone(), Vec::new());
        if let Some(&mv) = moves.first() {
            play_certain(&mut after, mv, |event| first.push(event));
        }
        let (mut position, mut undecided) = (after.clone(), Vec::new());
        for (index, &mv) in moves.iter().enumerate().skip(1) {
            if let Move::Attack { seat, .. } = mv {
                undecided = vec![position.turn(), seat];
            }
            play_certain(&mut position, mv, |event| {
                if let Event::BattleWon { winner, loser, .. } = event {
                    later.push((index, winner, loser));
                    undecided.clear();
                }
            });
        }
        Self { first, after, later, undecided, moves: moves.len() }
    }

    fn loss_of(&self, seat: Seat) -> Option<(usize, Fighter, Fighter)> {
        self.later.iter().copied().find(|(_, _, loser)| loser.seat == seat)
    }

    fn promise(&self, class: MoveClass, mover: Seat) -> Option<Point> {
        let is_safe = self.loss_of(mover).is_none() && !self.undecided.contains(&mover);
        let &(_, winner, loser) = self.later.first().filter(|_| is_safe)?;
        match self.later.iter().find(|(_, winner, _)| winner.seat == mover) {
            Some(&(_, _, loser)) => Some(Point::ThenWins(loser)),
            None if matches!(class, MoveClass::Win(..)) => None,
            None => Some(Point::OthersFight { winner: winner.seat, loser }),
        }
    }
}

fn own_merits(position: &Position, mv: Move, class: MoveClass, line: &Line) -> Vec<Point> {
    let mover = position.turn();
    let upgrade = |mine| {
        let share = share_of(source(position, mover), |rank| rank > mine);
        (share >= LIKELY).then_some(Point::Upgrades { mine, share })
    };
    let likely = || {
        let odds = battle_odds(position, mv);
        (odds >= LIKELY).then_some(Point::LikelyWins { odds })
    };
    match class {
        MoveClass::Win(seat, theirs) => {
            let puts_out = !line.after[seat].is_in();
            let merit = |event: &Event| match *event {
                Event::BattleWon { winner, to, .. } => {
                    Some(Point::Takes { mine: winner.card, seat, theirs, to })
                }
                Event::LeftEmpty { .. } if !puts_out => Some(Point::LeavesGap(seat)),
                Event::WentOut { .. } => Some(Point::PutsOut(seat)),
                _ => None,
            };
            let saved = position[mover].zone().ranks() & theirs.victims();
            let saves = (!saved.is_empty()).then_some(Point::Saves(saved));
            line.first.iter().filter_map(merit).chain(saves).collect()
        }
        MoveClass::Tie(seat, mine) => {
            let drains = position.main_pile() == 0 && !position[seat].deck().is_empty();
            let points = [likely(), upgrade(mine), drains.then_some(Point::Drains(seat))];
            points.into_iter().flatten().collect()
        }
        MoveClass::Blind(..) => Vec::from_iter(likely()),
        MoveClass::Loss(_, mine) => Vec::from_iter(upgrade(mine)),
        MoveClass::Flip => {
            let odds = |theirs| share_of(position.unseen(), |rank| rank.beats(theirs));
            let likely = targets(position).filter(|&(_, theirs)| odds(theirs) >= LIKELY);
            let beats = |(seat, theirs)| Point::FlipBeats { seat, theirs, odds: odds(theirs) };
            Vec::from_iter(likely.max_by_key(|&(_, theirs)| theirs).map(beats))
        }
        _ => Vec::from_iter(
            line.after.check(Move::Pass).err().map(|_| Point::Forces(line.after.turn())),
        ),
    }
}

/// The pile that `seat` draws from next.
fn source(position: &Position, seat: Seat) -> &Pile {
    if position.main_pile() > 0 { position.unseen() } else { position[seat].deck() }
}

/// The opposing face-up cards.
fn targets(position: &Position) -> impl Iterator<Item = (Seat, Rank)> {
    let opponents = position.rules().seats_from(position.turn()).skip(1);
    opponents.flat_map(|seat| position[seat].zone().ranks().iter().map(move |rank| (seat, rank)))
}

fn highest_to_take(position: &Position) -> Option<(Seat, Rank)> {
    let victims = position[position.turn()].zone().victims();
    targets(position).filter(|&(_, rank)| victims.contains(rank)).max_by_key(|&(_, rank)| rank)
}

fn avoided_loss(
    position: &Position,
    class: MoveClass,
    line: &Line,
    other: &Prospect,
) -> Option<Point> {
    let (moves, winner, loser) = Line::of(position, &other.line).loss_of(position.turn())?;
    // A line that ends sooner proves nothing, unless it has taken the card that would do the harm.
    let is_past = line.moves > moves || class == MoveClass::Win(winner.seat, winner.card);
    let is_safe = matches!(class, MoveClass::Win(..) | MoveClass::Pass | MoveClass::Flip)
        && line.loss_of(position.turn()).is_none();
    let point = Point::AvoidsLoss { other: other.mv, mine: loser.card, to: winner.seat };
    (is_past && is_safe).then_some(point)
}

/// What is wrong with the capture that tempts most.
fn against_taking(position: &Position, other: Option<&Prospect>) -> Option<Point> {
    let (seat, theirs) = match other.and_then(|other| position.class_of(other.mv)) {
        Some(MoveClass::Win(seat, rank)) => (seat, rank),
        _ => highest_to_take(position)?,
    };
    let (rival, share) = (&position[seat], share_of(source(position, seat), |rank| rank > theirs));
    if share >= LIKELY {
        return Some(Point::KeepsWeakCard { seat, theirs, share });
    }
    let is_last = rival.zone().count(Card::Empty) == 2
        && rival.deck().is_empty()
        && rival.next_deck().is_empty();
    (is_last && position.players_in() > 2).then_some(Point::KeepsIn(seat))
}

fn held_back(position: &Position, best: &Prospect, other: &Prospect) -> Option<Point> {
    let gain = |seat: Seat| other.win_chances[seat.index()] - best.win_chances[seat.index()];
    let rivals = position.rules().seats_from(position.turn()).skip(1);
    let seat = rivals.max_by(|&a, &b| gain(a).total_cmp(&gain(b)))?;
    (gain(seat) >= least_gap(true)).then(|| Point::HoldsBack {
        other: other.mv,
        seat,
        gain: gain(seat),
    })
}

fn quiet_merits(position: &Position, class: MoveClass) -> Vec<Point> {
    let zone = position[position.turn()].zone();
    let (must_act, mine) = (position.check(Move::Pass).is_err(), zone.ranks());
    let (is_pass, is_flip) = (class == MoveClass::Pass, class == MoveClass::Flip);
    let is_harmless = !mine.is_empty() && highest_to_take(position).is_none();
    let is_unbeaten = !mine.is_empty()
        && !position.rules().blind_attacks()
        && targets(position).all(|(_, theirs)| (mine & theirs.victims()).is_empty());
    let lowest = mine.iter().min().filter(|&lowest| {
        must_act
            && is_harmless
            && matches!(class, MoveClass::Loss(_, it) | MoveClass::Tie(_, it) if it == lowest)
    });
    let points = [
        ((is_pass || is_flip) && is_harmless).then_some(Point::NothingToTake),
        (is_pass && is_unbeaten).then_some(Point::NothingToFear),
        (is_pass && zone.count(Card::FaceDown) > 0).then_some(Point::StaysHidden),
        (is_flip && must_act).then_some(Point::ActsSafely),
        lowest.map(Point::LeastLoss),
    ];
    points.into_iter().flatten().collect()
}
