"""A short PyTorch self-play loop on `VectorEnv`: one network in every seat, learning by PPO.

pip install torch, then: python self_play.py
"""

import argparse

import torch
from measure import PLAYERS, greedy_policy, measure
from network import Network
from torch import Tensor

import peace_rl

ENVS, STEPS, BATCH = 256, 64, 1024
LAMBDA, CLIP, ENTROPY = 0.8, 0.2, 0.01


def judge(network: Network, obs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The logarithms of the actions' probabilities, and the value."""
    logits, values = network(obs)
    return logits.masked_fill(~mask, -1e9).log_softmax(1), values[:, 0]


def targets(seats: Tensor, values: Tensor, rewards: Tensor, ended: Tensor) -> Tensor:
    """TD(lambda) along each seat's own moves. NaN where the seat has not moved again yet."""
    future, found = torch.full((ENVS, PLAYERS), torch.nan), torch.empty(STEPS, ENVS)
    rows = torch.arange(ENVS)
    for step in reversed(range(STEPS)):
        # Only a win pays, so the step that ends a game holds all of its rewards.
        future = torch.where(ended[step, :, None], rewards[step], future)
        found[step] = future[rows, seats[step]]
        mixed = torch.lerp(values[step], found[step], LAMBDA)
        future[rows, seats[step]] = torch.where(mixed.isnan(), values[step], mixed)
    return found


def main(updates: int = 100, seed: int = 0) -> dict[str, peace_rl.Evaluation]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    network = Network(PLAYERS)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.005)
    envs = peace_rl.VectorEnv(ENVS, PLAYERS)
    obs, mask, seat = map(torch.from_numpy, envs.reset(seed))

    for update in range(1, updates + 1):
        steps = []
        with torch.no_grad():
            for _ in range(STEPS):
                log_policy, value = judge(network, obs, mask)
                action = torch.multinomial(log_policy.exp(), 1)
                before = obs, mask, action, log_policy.gather(1, action)[:, 0], value, seat
                obs, mask, seat, rewards, ended, _ = map(torch.from_numpy, envs.step(action[:, 0]))
                steps.append((*before, rewards, ended))
        *played, values, seats, rewards, ended = map(torch.stack, zip(*steps, strict=True))
        returns = targets(seats, values, rewards, ended)
        samples = [tensor.flatten(0, 1) for tensor in (*played, returns, returns - values)]

        known = torch.nonzero(~returns.flatten().isnan())[:, 0]
        for batch in known[torch.randperm(len(known))].tensor_split(len(known) // BATCH):
            seen, legal, action, old, target, advantage = (tensor[batch] for tensor in samples)
            log_policy, value = judge(network, seen, legal)
            ratio = (log_policy.gather(1, action)[:, 0] - old).exp()
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            entropy = -(log_policy.exp() * log_policy).sum(1)
            optimiser.zero_grad()
            ((value - target) ** 2 - gain - ENTROPY * entropy).mean().backward()
            optimiser.step()

        if update % 20 == 0:
            rate = peace_rl.evaluate(greedy_policy(network), games=1000)["win_rate"]
            print(f"update {update}: wins {rate:.0%} against greedy")

    return measure(network)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=argparse.SUPPRESS)
    main(**vars(parser.parse_args()))
