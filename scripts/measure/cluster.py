"""Measures how many worker cores one learner core keeps up with, and what their games teach."""

import shlex
import sys
import tempfile
from pathlib import Path

from command import FIRST_POLICY, parser_with_peace, run_json, win_rate

CONFIG = "training/cluster.toml"
WORKERS = Path(__file__).with_name("workers.py")
TEST_GAMES, TEST_SEED = 12_000, 500


def main() -> None:
    parser = parser_with_peace(__doc__)
    parser.add_argument("--games", type=int, default=8192, help="of each run (default: 8192)")
    args = parser.parse_args()
    print("| settings | bytes a game | a worker's time a game | the learner's ", end="")
    print("| worker cores | wins against `policy` |\n" + "| --- " * 6 + "|")
    for name, config in [("the defaults", []), (f"`{CONFIG}`", [f"--config={CONFIG}"])]:
        with tempfile.TemporaryDirectory() as folder:
            run, store = Path(folder, "run"), Path(folder, "store")
            workers = shlex.join([sys.executable, "-B", str(WORKERS), str(store)])
            flags = [f"--out={run}", f"--games={args.games}", f"--workers={workers}", *config]
            flags += ["--seed=1", "--threads=1", "--deterministic", "--force"]
            # The second time, every game comes from the store.
            _, report = (run_json(args.peace, "train", *flags) for _ in range(2))
            learning = report["seconds"] / args.games
            playing = sum(float(it.read_text()) for it in store.glob("*.seconds")) / args.games
            size = sum(it.stat().st_size for it in store.glob("*.games")) / args.games
            model = f"policy:model={run / 'latest.safetensors'}"
            _, rate = win_rate(args.peace, model, FIRST_POLICY, TEST_GAMES, TEST_SEED)
        times = f"{1000 * playing:.1f} ms | {1000 * learning:.1f} ms"
        print(f"| {name} | {size:,.0f} | {times} | {playing / learning:.1f} | {rate} |", flush=True)


if __name__ == "__main__":
    main()
