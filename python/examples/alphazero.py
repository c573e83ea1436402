"""AlphaZero with a network of your own: our search plays and gives the targets, and PyTorch learns.

pip install torch, then: python alphazero.py
"""

from typing import Any

import numpy as np
import torch
from measure import PLAYERS, measure
from network import Network
from torch import Tensor
from torch.nn.functional import cross_entropy

import peace_rl

ENVS, STEPS, SIMS, BATCH, LAMBDA = 128, 32, 16, 256, 0.8


def play(envs: peace_rl.VectorEnv, agent: peace_rl.SearchAgent, now: Any, seed: int) -> Any:
    """Searched moves in every game: the samples, and where the games then stand."""
    steps, rng = [], np.random.default_rng(seed)
    for _ in range(STEPS):
        found = agent.targets(envs, self_play=True, seed=int(rng.integers(2**32)))
        *after, rewards, ended, _ = envs.step(found.actions)
        steps.append((*now, found.policy, found.values, rewards, ended))
        now = after

    # TD(lambda) on the search's values. Those go in turn order, and rewards by seat number.
    samples, future, rows = [], None, np.arange(ENVS)[:, None]
    for obs, mask, seat, policy, values, rewards, ended in reversed(steps):
        in_turn_order = rows, (seat[:, None] + np.arange(PLAYERS)) % PLAYERS
        later = values if future is None else future[in_turn_order]
        later = np.where(ended[:, None], rewards[in_turn_order], later)
        target = (1 - LAMBDA) * values + LAMBDA * later
        future = np.empty_like(target)
        future[in_turn_order] = target
        samples.append((obs, mask, policy, target))
    return [torch.from_numpy(np.concatenate(part)) for part in zip(*samples, strict=True)], now


def main(updates: int = 30, seed: int = 0) -> dict[str, peace_rl.Evaluation]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    network = Network(PLAYERS, values=PLAYERS)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.005)
    fields = peace_rl.observation_fields(PLAYERS)
    is_in = [fields[f"player_{distance}.is_in"].start for distance in range(PLAYERS)]

    def judge(obs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Logits for the legal actions, and for the seats that can still win."""
        logits, values = network(obs)
        return logits.where(mask, -1e9), values.where(obs[:, is_in] > 0, -1e9)

    def evaluator(obs: Any, mask: Any) -> tuple[Tensor, Tensor]:
        with torch.no_grad():
            logits, values = judge(torch.from_numpy(obs), torch.from_numpy(mask))
        return logits, values.softmax(1)

    agent, envs = peace_rl.search(evaluator, SIMS), peace_rl.VectorEnv(ENVS, PLAYERS)
    now = envs.reset(seed * ENVS)
    for update in range(updates):
        samples, now = play(envs, agent, now, seed * updates + update)
        for batch in torch.randperm(ENVS * STEPS).split(BATCH):
            obs, mask, policy, chances = (part[batch] for part in samples)
            logits, values = judge(obs, mask)
            optimiser.zero_grad()
            (cross_entropy(logits, policy) + cross_entropy(values, chances)).backward()
            optimiser.step()

    print(f"with its search, it wins {peace_rl.evaluate(agent, games=400)['win_rate']:.0%} of 400")
    return measure(network)


if __name__ == "__main__":
    main()
