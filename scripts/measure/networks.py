"""Trains designs of value network on a fixed set of late positions, and prints a table's rows.

The example `late_positions` of `peace-selfplay` writes the two sets. A row has the design, the
microseconds that a position takes on one core in PyTorch, and the root mean square error of the
mover's chance in points: on solved positions, and on searched ones.
Positions that are already won or lost are left out of the errors.
"""

import argparse
import time

import torch
from network_designs import DESIGNS, Batch, Design
from safetensors.torch import load_file
from torch import Tensor

BATCH = 1024
LEARNING_RATE = 0.008
WARM_UP_STEPS = 60
TIMED_POSITIONS = 64


def rows(data: Batch, which: Tensor | slice) -> Batch:
    return {name: tensor[which] for name, tensor in data.items()}


def train(network: Design, data: Batch, steps: int) -> None:
    matrices = [it for it in network.parameters() if it.ndim == 2 and min(it.shape) > 1]
    others = [it for it in network.parameters() if it.ndim != 2 or min(it.shape) == 1]
    rates = {"lr": LEARNING_RATE, "weight_decay": 0.1}
    optimisers = [
        torch.optim.Muon(
            matrices, momentum=0.9, ns_steps=3, adjust_lr_fn="match_rms_adamw", **rates
        ),
        torch.optim.AdamW(others, **rates),
    ]
    for step in range(steps):
        batch = rows(
            data, torch.randint(len(data["labels"]), (BATCH,), device=data["labels"].device)
        )
        (-(network(batch).log_softmax(1) * batch["labels"][:, :-1]).sum(1).mean()).backward()
        share = min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * share
            optimiser.step()
            optimiser.zero_grad()


@torch.no_grad()  # type: ignore[untyped-decorator]
def errors(network: Design, data: Batch) -> list[float]:
    truth, is_exact = data["labels"][:, 0], data["labels"][:, -1] > 0
    gaps = 100 * (network(data).softmax(1)[:, 0] - truth)
    is_open = (truth > 0.001) & (truth < 0.999)
    return [gaps[kind & is_open].square().mean().sqrt().item() for kind in (is_exact, ~is_exact)]


@torch.no_grad()  # type: ignore[untyped-decorator]
def microseconds(network: Design, data: Batch) -> float:
    batch = {name: it.cpu() for name, it in rows(data, slice(TIMED_POSITIONS)).items()}
    network, times = network.cpu(), []
    for _ in range(100):
        started = time.perf_counter()
        network(batch)
        times.append(time.perf_counter() - started)
    return 1e6 * min(times) / TIMED_POSITIONS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", help="the set to learn from")
    parser.add_argument("test", help="the set to measure on")
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_float32_matmul_precision("high")
    learned, measured = (load_file(path, args.device) for path in (args.train, args.test))
    for name in args.designs:
        torch.manual_seed(1)
        network = DESIGNS[name]().to(args.device)
        train(network, learned, args.steps)
        found = " | ".join(f"{error:.2f}" for error in errors(network, measured))
        print(f"| {name} | {microseconds(network, measured):.1f} | {found} |", flush=True)


if __name__ == "__main__":
    main()
