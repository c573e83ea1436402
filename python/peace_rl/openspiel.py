"""Peace inside OpenSpiel: import this module, then `pyspiel.load_game("peace", {"players": 4})`.

Every card that is turned up, in the deal too, is a chance node whose outcome is a rank, from 0 for
a two to 12 for an ace. The winner's return is 1, and the others share -1.
"""

import json
import random
from typing import Any

import numpy as np

from peace_rl import _native
from peace_rl._agent import Agent, AgentLike, as_agent
from peace_rl._display import ShownPosition
from peace_rl._extras import needs_extra
from peace_rl._options import View, checked_seed, make_config

with needs_extra("openspiel", "open_spiel"):
    import pyspiel
    from open_spiel.python.observation import IIGObserverForPublicInfoGame

__all__ = ["Bot", "PeaceGame", "PeaceState"]

_RANKS = 13
_DEFAULTS: dict[str, Any] = {
    "players": 4,
    "decks": 0,  # one for every four players
    "reinforcement_decks": 1,
    "blind_attacks": False,
    "view": "counted",
}

_GAME_TYPE = pyspiel.GameType(
    short_name="peace",
    long_name="Peace",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=100,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


def _most_moves(players: int, decks: int, reinforcement_decks: int) -> int:
    """A loose bound, which OpenSpiel asks for.

    A battle takes a card from the main pile, or after that out of the zones and current decks,
    which only a renewed deck refills. Fewer than two rounds of passes lie between other moves.
    """
    battles = 52 * decks * (2 + players * (reinforcement_decks - 1))
    return (battles + players + 1) * 2 * players


class PeaceGame(pyspiel.Game):  # type: ignore[misc]
    """Its parameters are `players`, `decks`, `reinforcement_decks`, `blind_attacks` and `view`."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        chosen = _DEFAULTS | (params or {})
        options: dict[str, Any] = chosen | {"decks": chosen["decks"] or None}
        self._config = config = make_config(**options)
        info = pyspiel.GameInfo(
            num_distinct_actions=config.actions,
            max_chance_outcomes=_RANKS,
            num_players=config.players,
            min_utility=-1 / (config.players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=_most_moves(
                config.players, config.decks, chosen["reinforcement_decks"]
            ),
        )
        super().__init__(_GAME_TYPE, info, chosen)

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickle would lose this subclass's attributes.
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> "PeaceState":
        return PeaceState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        if iig_obs_type is not None and not iig_obs_type.public_info:
            return IIGObserverForPublicInfoGame(iig_obs_type, params)
        # Who remembers all has counted the cards, and no more of the past bears on the future.
        recalls = iig_obs_type is not None and iig_obs_type.perfect_recall
        view = "counted" if recalls else self._config.view
        return _Observer(self._config.players, view, recalls, params)


class PeaceState(pyspiel.State):  # type: ignore[misc]
    """A game in play. The engine does all the work."""

    def __init__(self, game: PeaceGame) -> None:
        super().__init__(game)
        self._native = _native.State(game._config)

    def current_player(self) -> int:
        return self._native.player()

    def _legal_actions(self, player: int) -> list[int]:
        return self._native.legal_actions()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self._native.chance_outcomes()

    def _apply_action(self, action: int) -> None:
        self._native.apply(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return self._native.action_name(player, action)

    def is_terminal(self) -> bool:
        return self._native.winner() is not None

    def returns(self) -> list[float]:
        players, winner = self.num_players(), self._native.winner()
        if winner is None:
            return [0.0 for _ in range(players)]
        return [1.0 if seat == winner else -1 / (players - 1) for seat in range(players)]

    def position(self) -> dict[str, Any]:
        """The position in its JSON form. A chance node has none."""
        return ShownPosition(json.loads(self._native.position_json()))

    def __str__(self) -> str:
        return self._native.text("counted")


class _Observer:
    """The environments' observation; all zeros during the deal."""

    def __init__(self, players: int, view: View, recalls: bool, params: Any) -> None:
        if params:
            raise ValueError(f"Peace's observer takes no parameters, but was given {params}")
        self._view, self._recalls = view, recalls
        self.tensor = np.zeros(make_config(players, view=view).features, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: PeaceState, player: int) -> None:
        observation = state._native.observation(player, self._view)
        self.tensor[:] = 0 if observation is None else observation

    def string_from(self, state: PeaceState, player: int) -> str:
        return str(state.history_str()) if self._recalls else state._native.text(self._view)


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Any of our agents as an OpenSpiel bot, for any seat. It sees the position, but no history."""

    def __init__(self, agent: AgentLike, seed: int | None = None) -> None:
        super().__init__()
        self._agent = agent if isinstance(agent, Agent) else Agent(agent)
        self._seeds = random.Random(checked_seed(seed))

    def restart_at(self, state: PeaceState) -> None:
        """It keeps nothing between moves."""

    def step(self, state: PeaceState) -> int:
        agent = as_agent(self._agent, state.get_game().get_parameters()["view"])
        return agent.action(state.position(), seed=self._seeds.getrandbits(64))


pyspiel.register_game(_GAME_TYPE, PeaceGame)
