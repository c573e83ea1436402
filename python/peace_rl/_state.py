"""The game itself, for a search of your own."""

import random
from collections.abc import Iterable
from typing import Any, NamedTuple, Self, SupportsIndex, Unpack

from peace_rl import _native
from peace_rl._options import (
    Flags,
    Floats,
    RuleOptions,
    View,
    action_number,
    check_keys,
    make_config,
    seed_or_random,
    whole,
)
from peace_rl._picture import svg
from peace_rl._positions import Position, observe, parse_position, position_dict


class MoveClass(NamedTuple):
    """Legal actions that lead to the same positions, but for the order of slots.

    `kind` is `pass`, `flip`, `win`, `tie`, `loss` or `blind`. `seat` is the one attacked, and
    `card` is the card attacked or, in a loss, the one given up.
    """

    kind: str
    seat: int | None
    card: str | None
    actions: list[int]


class State:
    """All that the table knows, so a search on it cannot see the cards to come.

    It waits for a move, waits for a card (a chance node), or is over. A state never changes: each
    step gives a new one. Equal positions are equal and hash alike, as a transposition table needs.
    """

    __slots__ = ("_native", "_origin", "_steps")

    def __init__(self, position: Position) -> None:
        self._native = self._origin = parse_position(position)
        self._steps: tuple[int | str, ...] = ()
        if isinstance(position, State):
            self._origin, self._steps = position._origin, position._steps

    def _here(self) -> _native.Position:
        return self._native

    @classmethod
    def deal(
        cls, players: int = 4, seed: int | None = None, **rules: Unpack[RuleOptions]
    ) -> "State":
        """The opening position that an environment shows after `reset(seed=seed)`."""
        check_keys(rules, RuleOptions)
        return cls._of(_native.Position.deal(make_config(players, **rules), seed_or_random(seed)))

    @classmethod
    def _of(cls, native: _native.Position) -> Self:
        state = cls.__new__(cls)
        state._native, state._origin, state._steps = native, native, ()
        return state

    def _next(self, native: _native.Position, step: int | str) -> Self:
        state = self._of(native)
        # Only a position that waits for a move can be stored, so the others keep their way there.
        if native.status != "move":
            state._origin, state._steps = self._origin, (*self._steps, step)
        return state

    @property
    def seat(self) -> int:
        """The seat whose turn it is, or at the end the winner's."""
        return self._native.turn

    @property
    def is_chance(self) -> bool:
        """Whether a move is under way, and waits for a card."""
        return self._native.status == "card"

    @property
    def is_over(self) -> bool:
        return self._native.status == "over"

    @property
    def places(self) -> list[int | None]:
        """Each seat's place (1 won), or `None` while it is open."""
        return self._native.places()

    def legal_moves(self) -> list[str]:
        """Such as `["pass", "flip", "ax2b"]`; none at a chance node or at the end."""
        return self._native.legal_moves()

    def legal_actions(self) -> list[int]:
        """The same as action numbers, in order."""
        return sorted(action for *_, actions in self._native.classes() for action in actions)

    def move_classes(self) -> list[MoveClass]:
        """The legal actions by what they do. A search needs only one action of each class."""
        return [MoveClass(*found) for found in self._native.classes()]

    def chance_outcomes(self) -> list[tuple[str, float]]:
        """Each card that can come, with its probability; none unless this is a chance node."""
        return self._native.chance_outcomes()

    def play(self, move: str | SupportsIndex) -> "State":
        """The state once a move or an action number is chosen, before any card is turned."""
        action = self._native.move_to_action(move) if isinstance(move, str) else action_number(move)
        return self._next(self._native.begin(action), action)

    def reveal(self, card: str) -> "State":
        """The state once `card` is turned at this chance node."""
        return self._next(self._native.reveal(card), card)

    def sample(self, seed: int | None = None) -> "State":
        """The state once the move under way has turned all its cards, drawn by their odds."""
        state, rng = self, random.Random(seed_or_random(seed))
        while outcomes := state.chance_outcomes():
            cards, odds = zip(*outcomes, strict=True)
            state = state.reveal(rng.choices(cards, odds)[0])
        return state

    def solve(self, nodes: int = 1_000_000) -> list[tuple[str, float]] | None:
        """Each move with the mover's chance to win under perfect play, best first.

        It needs no main pile. With three or more in, everybody is taken to play to win, and
        failing that for place. `None` if it would visit more than `nodes`.
        """
        return self._native.solve(whole("nodes", nodes, 1, 100_000_000))

    def observe(self, view: View = "counted", *, seat: int | None = None) -> tuple[Floats, Flags]:
        """The observation and the action mask of the seat to move, or of `seat`."""
        return observe(self, view, seat=seat)

    def position(self) -> dict[str, Any]:
        """The position in its JSON form."""
        if self.is_chance:
            raise ValueError("a chance node has no JSON form; reveal or sample its cards")
        return position_dict(self._native)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self._native)

    def __reduce__(self) -> tuple[Any, ...]:
        return _replay, (self._origin.json(), self._steps)

    def __str__(self) -> str:
        return self._native.render()

    def _repr_svg_(self) -> str:
        cards, main, casualties = self._native.cards()
        seats = [
            {"zone": zone, "deck": deck, "place": place}
            for (zone, deck), place in zip(cards, self.places, strict=True)
        ]
        return svg({"seats": seats, "main": main, "casualties": casualties, "turn": self.seat})


def _replay(origin: str, steps: Iterable[int | str]) -> State:
    state = State(origin)
    for step in steps:
        state = state.reveal(step) if isinstance(step, str) else state.play(step)
    return state
