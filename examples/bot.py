#!/usr/bin/env python3
"""A Peace bot to start from: it takes the best card that it can beat.

peace check-bot 'python3 examples/bot.py'
peace eval 'exec:python3 examples/bot.py' --against random
"""

import json
import random
import sys
from typing import Any

RANKS = "23456789TJQKA"


def beats(mine: str, theirs: str) -> bool:
    """The higher rank wins, except that 2, 3 and 4 beat an ace."""
    if "A" in (mine, theirs) and (mine in "234" or theirs in "234"):
        return theirs == "A"
    return RANKS.index(mine) > RANKS.index(theirs)


def score(move: str, position: dict[str, Any]) -> int:
    if move in ("pass", "flip"):
        return 1 if move == "flip" else 0
    # An attack such as "ax2b": my slot a attacks seat 2's slot b.
    seats = position["seats"]
    mine = seats[position["turn"]]["zone"]["abc".index(move[0])]
    theirs = seats[int(move[2:-1])]["zone"]["abc".index(move[-1])]
    return 2 + RANKS.index(theirs) if mine != "?" and beats(mine, theirs) else -1


def choose(request: dict[str, Any]) -> str:
    moves: list[str] = request["legal"]
    # With the request's seed, a match can be repeated exactly.
    random.Random(request.get("seed")).shuffle(moves)
    return max(moves, key=lambda move: score(move, request["position"]))


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        is_hello = request["type"] == "hello"
        reply = {"name": "example"} if is_hello else {"move": choose(request)}
        print(json.dumps(reply), flush=True)
