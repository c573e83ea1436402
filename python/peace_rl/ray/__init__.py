"""Games on the workers of a Ray cluster, which need only the same `peace-rl` wheel.

Pass a `Cluster` to `peace_rl.evaluate` or `peace_rl.tournament`, or use the command `peace-ray`.
"""

from peace_rl.ray._cluster import Cluster

__all__ = ["Cluster"]
