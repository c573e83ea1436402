"""OpenSpiel's PPO learns from information-state tensors in the first seat, against random players.

pip install open_spiel torch, then: python openspiel_ppo.py
"""

import random
from typing import Any

import torch
from measure import PLAYERS, measure
from network import Network
from open_spiel.python import rl_environment
from open_spiel.python.pytorch.ppo import PPO
from torch import Tensor

import peace_rl
import peace_rl.openspiel

ENVS, STEPS = 32, 64


class Agent(Network):
    """The network in the shape that OpenSpiel's PPO asks for."""

    def __init__(self, *_: Any) -> None:
        super().__init__(PLAYERS)

    def get_value(self, seen: Tensor) -> Tensor:
        return self(seen)[1]

    def get_action_and_value(
        self, seen: Tensor, legal_actions_mask: Tensor, action: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        logits, value = self(seen)
        policy = torch.distributions.Categorical(logits=logits.where(legal_actions_mask, -1e9))
        action = policy.sample() if action is None else action
        return action, policy.log_prob(action), policy.entropy(), value, policy.probs


def answer(env: rl_environment.Environment, step: Any) -> Any:
    """The random players move until it is the first seat's turn."""
    while not step.last() and step.current_player() != 0:
        step = env.step([random.choice(step.observations["legal_actions"][step.current_player()])])
    return step


def main(updates: int = 25, seed: int = 0) -> dict[str, peace_rl.Evaluation]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random.seed(seed)
    kind = rl_environment.ObservationType.INFORMATION_STATE
    envs = [
        rl_environment.Environment("peace", observation_type=kind, players=PLAYERS)
        for _ in range(ENVS)
    ]
    for number, env in enumerate(envs):
        env.seed(seed * ENVS + number)
    agent = PPO(
        input_shape=envs[0].observation_spec()["info_state"],
        num_actions=envs[0].action_spec()["num_actions"],
        num_players=PLAYERS,
        num_envs=ENVS,
        steps_per_batch=STEPS,
        learning_rate=0.005,
        gamma=1.0,
        gae_lambda=0.8,
        agent_fn=Agent,
    )
    steps = [env.reset() for env in envs]
    for _ in range(updates):
        for _ in range(STEPS):
            chosen = zip(envs, agent.step(steps), strict=True)
            steps = [answer(env, env.step([output.action])) for env, output in chosen]
            agent.post_step([step.rewards[0] for step in steps], [step.last() for step in steps])
            steps = [env.reset() if it.last() else it for env, it in zip(envs, steps, strict=True)]
        agent.learn(steps)
    return measure(agent.network)


if __name__ == "__main__":
    main()
