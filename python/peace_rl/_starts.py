"""Where `reset` starts a game, by its `options`."""

from collections.abc import Mapping, Sequence
from typing import Any

from peace_rl import _native
from peace_rl._history import History, game_at, parse_record

_READERS: dict[str, Any] = {"position": game_at, "record": parse_record}
# PettingZoo's own checker passes this key, and expects it to be ignored.
_IGNORED = {"options"}


def start_of(options: Mapping[str, Any] | None) -> _native.Record | None:
    """For one game: a `position`, or a `record`, which `turn` may cut short."""
    starts = _starts(options or {}, [*_READERS])
    return starts[0] if starts else None


def starts_of(options: Mapping[str, Any] | None, *others: str) -> list[_native.Record] | None:
    """For many games: the same for all, or lists under `positions` or `records`."""
    return _starts(options or {}, [*_READERS, "positions", "records"], *others)


def _starts(
    options: Mapping[str, Any], kinds: list[str], *others: str
) -> list[_native.Record] | None:
    known = [*kinds, "turn", *others]
    for key in options.keys() - known - _IGNORED:
        raise ValueError(f"reset has no option {key!r}; it takes {', '.join(known)}")
    given, turn = [kind for kind in kinds if options.get(kind) is not None], options.get("turn")
    if len(given) > 1:
        raise ValueError(f"reset takes {' or '.join(given)}, not both")
    if turn is not None and given not in (["record"], ["records"]):
        raise ValueError("the option turn needs a record")
    if not given:
        return None
    listed = options[given[0]] if given[0].endswith("s") else [options[given[0]]]
    if not isinstance(listed, Sequence) or isinstance(listed, str | bytes | History):
        raise TypeError(f"{given[0]} must be a list, with one for each environment")
    if not listed:
        raise ValueError(f"{given[0]} is empty")
    games = map(_READERS[given[0].removesuffix("s")], listed)
    return [game if turn is None else History._of(game).until(turn)._native for game in games]
