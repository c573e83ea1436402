"""The PettingZoo environment."""

import sys
import warnings
from typing import Any, Literal, SupportsIndex, TypeAlias, Unpack

import numpy as np
import pettingzoo
from gymnasium import spaces
from numpy.typing import NDArray

from peace_rl._history import Turn
from peace_rl._native import IllegalActionError
from peace_rl._options import (
    EnvOptions,
    Floats,
    IllegalAction,
    RenderMode,
    action_number,
    make_config,
    one_of,
)
from peace_rl._starts import start_of
from peace_rl._table import RENDER_MODES, AtTable, Table, observation_box

Terminate: TypeAlias = Literal["when_out", "together"] | None

# Their wrappers take the first agent that is done for the end of the episode, or fail on it.
_NEED_TOGETHER = {"tianshou": "Tianshou", "torchrl": "TorchRL", "ray.rllib": "RLlib"}


class AECEnv(AtTable, pettingzoo.AECEnv[str, dict[str, NDArray[Any]], SupportsIndex | None]):
    """Every seat is an agent: `player_0` is the dealer. `env` describes the options."""

    metadata = {  # noqa: RUF012
        "name": "peace_v0",
        "render_modes": RENDER_MODES,
        "render_fps": 1,
        "is_parallelizable": False,
    }
    _terminate: Terminate = None

    def __init__(
        self,
        players: int = 4,
        *,
        terminate: Terminate = None,
        illegal_action: IllegalAction = "raise",
        render_mode: RenderMode = None,
        **options: Unpack[EnvOptions],
    ) -> None:
        config = make_config(players, **options)
        self._table = Table(config)
        if terminate is not None:
            self._terminate = one_of("terminate", terminate, "when_out", "together")
        self._illegal_action = one_of("illegal_action", illegal_action, "raise", "lose")
        self.render_mode = one_of("render_mode", render_mode, None, *RENDER_MODES)
        self._seats = {f"player_{seat}": seat for seat in range(config.players)}
        self.possible_agents = list(self._seats)
        self.agents = []
        self.action_spaces = {agent: spaces.Discrete(config.actions) for agent in self._seats}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=observation_box(config),
                action_mask=spaces.Box(0, 1, (config.actions,), np.int8),
            )
            for agent in self._seats
        }
        self.state_space = observation_box(config)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deals a game, or goes on from the `position` or the `record` in `options`."""
        self._table.reset(seed, start_of(options))
        self._warn_of_frameworks()
        native, together = self._table.native, self._terminate == "together"
        self.agents = [it for it, seat in self._seats.items() if together or native.is_in(seat)]
        self._owed = dict(zip(self.possible_agents, native.paid(), strict=True))
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[native.turn]
        self._skip_agent_selection = None  # type: ignore[assignment]
        if self.render_mode == "human":
            self.render()

    def _warn_of_frameworks(self) -> None:
        if self._terminate is None and len(self._seats) > 2:
            for name in (name for module, name in _NEED_TOGETHER.items() if module in sys.modules):
                warnings.warn(
                    f"{name} is loaded, and it mishandles a player who goes out before the game "
                    'ends. Pass terminate="together", or "when_out" if that is what you want.',
                    stacklevel=3,
                )

    def step(self, action: SupportsIndex | None) -> None:
        """Moves for `agent_selection`. An agent that is done takes one more step, with `None`."""
        if not self.agents:
            raise RuntimeError("no episode is running; call reset")
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        try:
            rewards, terminated, truncated = self._table.native.step(action_number(action))
        except IllegalActionError:
            if self._illegal_action == "raise":
                raise
            self._forfeit(mover)
        else:
            if self._terminate == "together":
                self._settle_together(rewards, terminated, truncated)
            else:
                self._settle(rewards, truncated)
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        self._deads_step_first()
        if self.render_mode == "human":
            self.render()

    def _settle(self, rewards: list[float], truncated: bool) -> None:
        native = self._table.native
        for agent in self.agents:
            seat = self._seats[agent]
            self.rewards[agent] = rewards[seat]
            if (place := native.place(seat)) is not None:
                self.terminations[agent], self.infos[agent] = True, {"place": place}
            else:
                self.truncations[agent] = truncated
        self.agent_selection = self.possible_agents[native.turn]

    def _settle_together(self, rewards: list[float], terminated: bool, truncated: bool) -> None:
        """Frameworks look for the rewards in the last step, so until then they are owed."""
        position = self._table.native.position()
        for agent, reward in zip(self.agents, rewards, strict=True):
            self._owed[agent] += reward
        if terminated or truncated:
            self.rewards.update(self._owed)
            self.terminations = dict.fromkeys(self.agents, terminated)
            self.truncations = dict.fromkeys(self.agents, truncated)
            for agent, place in zip(self.agents, position.places(), strict=True):
                self.infos[agent] = {} if place is None else {"place": place}
        self.agent_selection = self.possible_agents[position.turn]

    def _forfeit(self, mover: str) -> None:
        """The others' game has no result, so they are truncated, unless all must end alike."""
        self._clear_rewards()
        self.terminations[mover], self.infos[mover] = True, {"illegal_action": True}
        if self._terminate == "together":
            self.rewards.update(self._owed)
            self.terminations = dict.fromkeys(self.agents, True)
        else:
            self.truncations = {agent: agent != mover for agent in self.agents}

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """What `agent` sees. Its mask is empty unless it is to move."""
        observation, mask = self._table.native.observe(self._seats[agent])
        if self.agents and self.terminations.get(agent):
            mask[:] = False
        return {"observation": observation, "action_mask": mask.view(np.int8)}

    def state(self) -> Floats:
        """The dealer's observation, as nobody knows more than anybody else."""
        return self._table.native.observe(0)[0]

    def events(self) -> list[Turn]:
        """The last turn with its events, in a list that is empty before the first."""
        return self.history().since_move_of(None)

    def render(self, mode: RenderMode = None) -> Any:
        """The table as text or pixels, by `render_mode`. RLlib passes a `mode` of its own."""
        return self._table.render(mode or self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""


def env(
    players: int = 4,
    *,
    terminate: Terminate = None,
    illegal_action: IllegalAction = "raise",
    render_mode: RenderMode = None,
    **options: Unpack[EnvOptions],
) -> AECEnv:
    """A PettingZoo AEC environment.

    The options are `decks`, `reinforcement_decks`, `blind_attacks`, `view`, `reward` and
    `max_steps`. An illegal action raises `IllegalActionError` and changes nothing; with
    `illegal_action="lose"` it ends the game instead, as a loss for its player.

    By default (`"when_out"`) an agent terminates as soon as it is out. With
    `terminate="together"` all are paid and terminate at the end, as most frameworks need: Tianshou
    takes the first player who goes out for the end of the game, TorchRL fails on its next step, and
    RLlib never ends an episode in which some are terminated and others truncated. A step limit then
    truncates all agents, and an illegal action that loses terminates them all.
    """
    return AECEnv(
        players,
        terminate=terminate,
        illegal_action=illegal_action,
        render_mode=render_mode,
        **options,
    )
