"""Prints the scalars that TensorBoard itself finds in a folder, as JSON."""

import json
import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

# Without purging, a repeated step would show rather than replace the earlier one.
events = EventAccumulator(sys.argv[1], purge_orphaned_data=False).Reload()
curves = {
    tag: [[point.step, point.value] for point in events.Scalars(tag)]
    for tag in events.Tags()["scalars"]
}
json.dump(curves, sys.stdout)
