"""Keeps TensorBoard's reader open on a folder, and answers each line with its scalars as JSON."""

import json
import sys

from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator


def curves(events):
    return {
        tag: [[point.step, point.tensor_proto.float_val[0]] for point in events.Tensors(tag)]
        for tag in events.Reload().Tags()["tensors"]
    }


running = EventAccumulator(sys.argv[1])
for _ in sys.stdin:
    # Without purging, a repeated step would show rather than replace the earlier one.
    fresh = EventAccumulator(sys.argv[1], purge_orphaned_data=False)
    print(json.dumps([curves(running), curves(fresh)]), flush=True)
