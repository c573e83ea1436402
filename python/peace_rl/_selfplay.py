"""The other end of `peace train --workers`. `docs/ray.md` describes the messages."""

import json
from collections.abc import Callable, Iterable
from typing import IO

from peace_rl import _native

_MAX_HEADER = 4096


class SelfPlay:
    """One update's models and league. Only a worker that plays it opens it."""

    def __init__(self, order: bytes) -> None:
        self._order = order
        self._opened: _native.SelfPlay | None = None

    def play(self, first: int, end: int) -> bytes:
        self._opened = self._opened or _native.SelfPlay(self._order)
        return self._opened.play(first, end)


def serve(
    spread: Callable[[SelfPlay, range], Iterable[bytes]], requests: IO[bytes], replies: IO[bytes]
) -> None:
    """Has `spread` play each request's games, in order, until the learner closes its end."""
    while header := requests.readline(_MAX_HEADER):
        games, length = _parse(header)
        order = requests.read(length)
        if len(order) < length:
            raise ValueError("the learner's request is cut off")
        played = b"".join(spread(SelfPlay(order), games))
        header = json.dumps({"format": _native.SELFPLAY_FORMAT, "bytes": len(played)}).encode()
        replies.write(header + b"\n" + played)
        replies.flush()


def _parse(header: bytes) -> tuple[range, int]:
    try:
        request = json.loads(header)
        if (given := request["format"]) == _native.SELFPLAY_FORMAT:
            return range(request["first"], request["end"]), int(request["bytes"])
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError("the input is no request from peace train --workers") from error
    raise ValueError(f"the learner speaks {given}, but this release {_native.SELFPLAY_FORMAT}")
