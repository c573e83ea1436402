"""A program for `peace train --workers` that plays the games itself and reports what they cost.

It needs `peace_rl`, and Linux for the learner's CPU time. The report goes to standard error.
"""

import os
import sys
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

from peace_rl._selfplay import SelfPlay, serve


@dataclass
class Update:
    games: int
    order_bytes: int
    reply_bytes: int
    playing_seconds: float
    learner_clock: float


def learner_clock() -> float:
    """The CPU time of all of the parent's threads: utime and stime in proc(5)."""
    fields = Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    updates: list[Update] = []

    def play(job: SelfPlay, games: range) -> list[bytes]:
        clock, started = learner_clock(), time.process_time()
        played = job.play(games.start, games.stop)
        seconds = time.process_time() - started
        updates.append(Update(len(games), len(job._order), len(played), seconds, clock))
        return [played]

    serve(play, sys.stdin.buffer, sys.stdout.buffer)
    if len(updates) < 3:
        sys.exit("error: the measurement needs three updates or more")
    playing = median(update.playing_seconds / update.games for update in updates)
    # The median leaves out the few updates that are followed by an evaluation or a checkpoint.
    pairs = pairwise(updates)
    learning = median((then.learner_clock - now.learner_clock) / now.games for now, then in pairs)
    game_bytes = sum(update.reply_bytes for update in updates) / sum(u.games for u in updates)
    print(
        f"bytes a game: {game_bytes:,.0f}",
        f"bytes in the last order: {updates[-1].order_bytes:,}",
        f"a worker's CPU time for a game: {1000 * playing:.1f} ms",
        f"the learner's CPU time for a game: {1000 * learning:.1f} ms",
        f"worker cores that one learner core can feed on: {playing / learning:.1f}",
        sep="\n",
        file=sys.stderr,
    )


if __name__ == "__main__":
    main()
