"""Peace's network as a PyTorch module, which opens and writes the files that `peace` plays."""

import json
import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from peace_rl import _native
from peace_rl._extras import needs_extra
from peace_rl._history import History
from peace_rl._options import Floats, View, plain_array, seed_or_random
from peace_rl._positions import Position, observe
from peace_rl._state import State

with needs_extra("torch", "torch"):
    import torch
    from torch import Tensor, nn

__all__ = ["Inputs", "InputsWithMoves", "Network"]

_WHERE = (dict, str, bytes, State, History)
# Below that of any legal action, as a class has at most nine.
_LEAST_OFFSET = -10.0
_MOVE_CLASSES = 54
_CLAMP = 8.0
_RING_RUN = 16


class Inputs(NamedTuple):
    """The network's inputs for `n` positions. Seats go in turn order from the mover."""

    table: Tensor
    """`[n, 116]`: features of the whole table."""
    seats: Tensor
    """`[n, players, 227]`: features of each seat."""
    is_in: Tensor
    """`[n, players]`, booleans."""
    classes: Tensor
    """`[n, actions]`: each action's class of move, as an index into `[players, 54]`."""
    offsets: Tensor
    """`[n, actions]`: added to a class's logit, to share it among its actions and mask the rest."""


class InputsWithMoves(NamedTuple):
    """The inputs of `deepsets2` and `deepsets3`: those of `Inputs`, and one more."""

    table: Tensor
    seats: Tensor
    is_in: Tensor
    classes: Tensor
    offsets: Tensor
    moves: Tensor
    """`[n, actions, 104]`: features of each legal action."""


def _neighbours(states: Tensor, is_in: Tensor) -> Tensor:
    """Runs of numbers in turn from the next seat that is in, and from the one before."""
    order, count = is_in.long().cumsum(1) - 1, is_in.long().sum(1, keepdim=True)
    is_next = order[:, None] == ((order + 1) % count)[:, :, None]
    follows = (is_next & is_in[:, None] & is_in[:, :, None]).to(states.dtype)
    from_next = torch.arange(states.shape[2], device=states.device) // _RING_RUN % 2 == 0
    return torch.where(from_next, follows @ states, follows.transpose(1, 2) @ states)


class Network(nn.Module):  # type: ignore[misc]
    """One of Peace's architectures, with random weights. It plays at any table.

    `network(*network.inputs(obs))` gives logits `[n, actions]` and each seat's chance to win,
    `[n, players]`, in turn order from the mover. A softmax of the logits is the policy.
    `deepsets3` answers as for a bare position: its weights for styles and places are only kept.
    """

    def __init__(
        self,
        width: int = 64,
        blocks: int = 2,
        view: View = "counted",
        *,
        architecture: Literal["deepsets", "deepsets2", "deepsets3"] = "deepsets2",
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self._take(_native.Model.random((architecture, width, blocks), view, seed_or_random(seed)))

    @classmethod
    def load(cls, path: str | os.PathLike[str] = "shipped") -> Self:
        """Opens a model file, or the shipped model."""
        model, network = _native.Model.load(None if path == "shipped" else path), cls.__new__(cls)
        nn.Module.__init__(network)
        network._take(model)
        about = json.loads(model.description())
        network._note = {"started_from": {"sha256": about["sha256"]}}
        if not model.has_win_chances:
            network._note["config"] = {"reward": "place"}
        return network

    def _take(self, model: _native.Model) -> None:
        about = json.loads(model.description())
        self.width, self.blocks = about["shape"]["width"], about["shape"]["blocks"]
        self.architecture, self.view = about["architecture"], about["view"]
        self._note: dict[str, Any] = {}
        # The names of the model file, in which PyTorch allows no dots.
        tensors = sorted(model.tensors().items())
        self.weights = nn.ParameterDict(
            {name.replace(".", "_"): torch.from_numpy(values) for name, values in tensors}
        )

    def inputs(
        self, observations: "ArrayLike | Tensor | Position | Sequence[Position]"
    ) -> Inputs | InputsWithMoves:
        """The inputs, on the network's device, for observations, a position or a list of them.

        The observations must be of the view `"counted"`, as only that holds the whole position.
        """
        listed: Any = [observations] if isinstance(observations, _WHERE) else observations
        if isinstance(listed, list | tuple) and all(isinstance(it, _WHERE) for it in listed):
            listed = [observe(position)[0] for position in listed]
        rows = np.atleast_2d(np.require(plain_array(listed), np.float32, "A"))
        if rows.ndim != 2:
            raise ValueError(f"observations must be [n, features], not {rows.shape}")
        arrays = _native.network_inputs(rows, self.architecture, self.view)
        tensors = (torch.from_numpy(array) for array in arrays if array is not None)
        like, kind = self.weights["value"], Inputs if arrays[-1] is None else InputsWithMoves
        return kind(
            *(it.to(like) if it.is_floating_point() else it.to(like.device) for it in tensors)
        )

    def forward(
        self,
        table: Tensor,
        seats: Tensor,
        is_in: Tensor,
        classes: Tensor,
        offsets: Tensor,
        moves: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        weights = self.weights
        states = torch.relu(
            (table @ weights["embed_table"])[:, None] + seats @ weights["embed_seat"]
        )
        for block in range(self.blocks):
            states = states + self._block(block, states, is_in[..., None])
        values = (states @ weights["value"][0]).masked_fill(~is_in, -torch.inf).softmax(1)
        return self._logits(states, classes, moves) + offsets, values

    def _block(self, number: int, states: Tensor, is_in: Tensor) -> Tensor:
        own, context, bias, out = (
            self.weights[f"block_{number}_{part}"] for part in ("own", "context", "bias", "out")
        )
        is_first, present = self.architecture == "deepsets", is_in.to(states.dtype)
        mean = (states * present).sum(1) / present.sum(1)
        other = states[:, 0] if is_first else states.masked_fill(~is_in, -torch.inf).amax(1)
        sums = states @ own + (torch.cat([mean, other], dim=1) @ context + bias)[:, None]
        if self.architecture == "deepsets3":
            sums = sums + _neighbours(states, is_in[..., 0]) @ self.weights[f"block_{number}_ring"]
        return (sums.relu() if is_first else sums.clamp(0.0, _CLAMP).square()) @ out

    def _logits(self, states: Tensor, classes: Tensor, moves: Tensor | None) -> Tensor:
        weights = self.weights
        if self.architecture == "deepsets":
            by_mover = states[:, 0] @ weights["policy_mover"].T + weights["policy_bias"]
            by_class = states @ weights["policy_target"].T + by_mover[:, None]
            return by_class.flatten(1).gather(1, classes)
        if moves is None:
            raise TypeError(f"the architecture {self.architecture} also needs the input moves")
        by_seat = states @ weights["move_target"] + (states[:, 0] @ weights["move_mover"])[:, None]
        targets = (classes // _MOVE_CLASSES)[..., None].expand(-1, -1, by_seat.shape[2])
        hidden = by_seat.gather(1, targets) + moves @ weights["move_features"]
        return hidden.relu() @ weights["policy_out"][0]

    def evaluate(self, observations: Floats, masks: Any = None) -> tuple[Tensor, Tensor]:
        """`(logits, values)` without gradients: the evaluator for `peace_rl.search`."""
        with torch.no_grad():
            logits, values = self(*self.inputs(observations))
        return logits, values

    def act(self, observations: Floats, masks: Any = None) -> Tensor:
        """The actions that `policy` would play: a function to give to the arena.

        That is an action of the likeliest class of move, which need not have the highest logit.
        """
        inputs = self.inputs(observations)
        with torch.no_grad():
            logits = self(*inputs)[0]
        return (logits - inputs.offsets.clamp(min=_LEAST_OFFSET)).argmax(1)

    def save(self, path: str | os.PathLike[str], training: Any = None) -> None:
        """Writes a model file. `training` is a note in JSON, by default the model it came from."""
        tensors = {
            name.replace("_", "."): plain_array(values) for name, values in self.weights.items()
        }
        note = self._note if training is None else training
        shape = self.architecture, self.width, self.blocks
        _native.Model.of_tensors(shape, self.view, tensors, json.dumps(note)).save(path)

    def export_onnx(self, path: str | os.PathLike[str]) -> None:
        """Writes one ONNX file for any batch and table size. It needs onnx and onnxscript.

        Its inputs are named as in `inputs`, and its outputs are `logits` and `values`.
        """
        example = self.inputs(np.stack([State.deal(seed=seed).observe()[0] for seed in range(3)]))
        # Each size is named once, and the exporter finds those that equal it.
        free = torch.export.Dim.DYNAMIC
        seconds = ("players", free, "actions", free, free)[: len(example) - 1]
        sizes = [{0: "batch"}, *({0: free, 1: it} for it in seconds)]
        was_training = self.training
        try:
            torch.onnx.export(
                self.eval(),
                tuple(example),
                path,
                input_names=list(example._fields),
                output_names=["logits", "values"],
                dynamic_shapes=tuple(sizes),
                external_data=False,
                verbose=False,
            )
        finally:
            self.train(was_training)
