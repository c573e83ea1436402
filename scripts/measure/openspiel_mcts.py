"""Our `mcts` against OpenSpiel's C++ MCTS, in duels on the registered game.

They play at equal simulations, and then at equal CPU time. OpenSpiel's search reaches the game
through Python, which makes its simulations far slower than on a game of its own.
"""

import argparse
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyspiel
from scipy.stats import binomtest

import peace_rl.openspiel


@dataclass
class Player:
    choose: Callable[[Any], int]
    seconds: float = 0.0
    moves: int = 0
    wins: int = 0

    def move(self, state: Any) -> int:
        started = time.process_time()
        action = self.choose(state)
        self.seconds += time.process_time() - started
        self.moves += 1
        return action

    def milliseconds(self) -> float:
        return 1000 * self.seconds / self.moves


def their_player(game: Any, sims: int, seed: int) -> Player:
    """With the settings of OpenSpiel's own example: one playout a leaf, UCT at 2, the solver on."""
    playouts = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed)
    bot = pyspiel.MCTSBot(game, playouts, 2.0, sims, 1000, solve=True, seed=seed, verbose=False)
    return Player(lambda state: int(bot.mcts_search(state).best_child().action))


def duel(our_sims: int, their_sims: int, games: int, seed: int) -> tuple[Player, Player]:
    game, rng = pyspiel.load_game("peace", {"players": 2}), random.Random(seed)
    ours = Player(peace_rl.openspiel.Bot(f"mcts:sims={our_sims}", seed).step)
    theirs = their_player(game, their_sims, seed)
    for number in range(games):
        seats, state = (theirs, ours) if number % 2 else (ours, theirs), game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            elif len(legal := state.legal_actions()) == 1:
                state.apply_action(legal[0])
            else:
                state.apply_action(seats[state.current_player()].move(state))
        seats[state.returns().index(1.0)].wins += 1
    return ours, theirs


def our_sims_in(milliseconds: float, seed: int) -> int:
    """CPU time decides, since `mcts:ms=N` would think less on a busy machine."""
    sims = 2000
    return max(1, round(sims * milliseconds / duel(sims, 2, 4, seed)[0].milliseconds()))


def report(name: str, our_sims: int, their_sims: int, games: int, seed: int) -> float:
    """Prints a row, and returns OpenSpiel's time for a move."""
    ours, theirs = duel(our_sims, their_sims, games, seed)
    low, high = binomtest(ours.wins, games).proportion_ci(method="wilson")
    print(
        f"| {name} | {our_sims:,} in {ours.milliseconds():.1f} ms "
        f"| {their_sims:,} in {theirs.milliseconds():.1f} ms "
        f"| {ours.wins} of {games} ({low:.0%} to {high:.0%}) |",
        flush=True,
    )
    return theirs.milliseconds()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sims", type=int, default=100, help="OpenSpiel's (default: 100)")
    parser.add_argument("--games", type=int, default=40, help="for each row (default: 40)")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    args = parser.parse_args()
    print("| equal | our simulations a move | OpenSpiel's | `mcts` wins (95% interval) |")
    print("| --- | --- | --- | --- |")
    milliseconds = report("simulations", args.sims, args.sims, args.games, args.seed)
    report("time", our_sims_in(milliseconds, args.seed), args.sims, args.games, args.seed + 1)


if __name__ == "__main__":
    main()
