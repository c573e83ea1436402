"""The command `peace-ray`. It imports Ray late, so that `--help` and mistakes are quick."""

import argparse
import json
import sys
from typing import IO, Any

import peace_rl
from peace_rl._native import shown
from peace_rl._options import make_config
from peace_rl._selfplay import serve
from peace_rl._streams import private_stdout

EXAMPLES = """\
examples:
  peace-ray eval champion --against heuristic --games 100000
  peace-ray tournament policy mcts runs/first/best.safetensors --address HOST:6379
  peace train --out runs/big --workers 'peace-ray selfplay' --set games_per_update=1024"""

RULES = ("players", "decks", "reinforcement_decks", "blind_attacks")


def _parser() -> argparse.ArgumentParser:
    cluster = argparse.ArgumentParser(add_help=False)
    cluster.add_argument(
        "--address", help="the cluster's head [default: RAY_ADDRESS, or this machine's cluster]"
    )
    match = argparse.ArgumentParser(add_help=False, parents=[cluster])
    for flag, default, text in [
        ("--games", None, "games to play [default: 1000, or 250 for each of many agents]"),
        ("--seed", None, "the seed of all cards and choices [default: a random one]"),
        ("--players", 4, "seats at the table [default: 4]"),
        ("--decks", None, "52-card decks [default: one for every four players]"),
        ("--reinforcement-decks", 1, "reinforcement decks that each player gets [default: 1]"),
    ]:
        match.add_argument(flag, type=int, metavar="N", default=default, help=text)
    match.add_argument("--blind-attacks", action="store_true", help="face-down cards may attack")
    match.add_argument("--json", action="store_true", help="print one JSON object")

    parser = argparse.ArgumentParser(
        prog="peace-ray",
        description="Play Peace on a running Ray cluster, with the same results as on one machine.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=peace_rl.__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, flags: argparse.ArgumentParser, text: str) -> argparse.ArgumentParser:
        example = next(line for line in EXAMPLES.splitlines() if f"peace-ray {name}" in line)
        return commands.add_parser(
            name,
            parents=[flags],
            help=text,
            epilog=f"example:\n{example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    one = command("eval", match, "one agent against a table")
    one.add_argument("agents", nargs=1, metavar="SPEC", help="a spec or a model file")
    one.add_argument(
        "--against", action="append", metavar="SPEC", help="repeat it for a mix [default: greedy]"
    )
    one.add_argument("--luck", action="store_true", help="add the luck-adjusted result")
    many = command("tournament", match, "ratings from mixed tables")
    many.add_argument("agents", nargs="+", metavar="SPEC", help="specs or model files")
    many.add_argument(
        "--matrix-games",
        type=int,
        metavar="N",
        default=0,
        help="games of each agent against a table of each other [default: 0]",
    )
    command("selfplay", cluster, "for peace train --workers")
    return parser


def _play(args: argparse.Namespace) -> str:
    options: dict[str, Any] = {name: getattr(args, name) for name in RULES}
    make_config(**options)
    agents = [peace_rl.Agent(spec) for spec in args.agents]
    against = [peace_rl.Agent(spec) for spec in getattr(args, "against", None) or ["greedy"]]
    from peace_rl.ray import Cluster

    options |= {"games": args.games, "seed": args.seed, "cluster": Cluster(args.address)}
    if args.command == "eval":
        result = peace_rl.evaluate(agents[0], against, luck=args.luck, **options)
        return json.dumps(result, indent=2) if args.json else shown(_evaluation_text(result))
    table = peace_rl.tournament(agents, matrix_games=args.matrix_games, **options)
    return json.dumps(table, indent=2) if args.json else shown(_tournament_text(table))


def _evaluation_text(result: peace_rl.Evaluation) -> str:
    def rate(win_rate: float, ci95: list[float]) -> str:
        return f"{win_rate:.1%} (95% interval {ci95[0]:.1%} to {ci95[1]:.1%})"

    agent, *others = result["agents"]
    lines = [
        f"{agent} against {', '.join(others)}: {result['games']:,} games, seed {result['seed']}",
        f"wins {rate(result['win_rate'], result['ci95'])}; mean place {result['mean_place']:.2f}",
    ]
    if adjusted := result.get("luck_adjusted"):
        lines.append(f"without luck {rate(adjusted['win_rate'], adjusted['ci95'])}")
    if result["faults"]:
        lines.append(f"forfeits: {result['faults']:,}")
    return "\n".join(lines)


def _tournament_text(result: peace_rl.Tournament) -> str:
    lines = [f"{result['games']:,} games, seed {result['seed']}", "rating    95% interval  agent"]
    names = [entry["agent"] for entry in result["ratings"]]
    for entry in result["ratings"]:
        figures = f"{'no games':>22}"
        if interval := entry["ci95"]:
            figures = f"{entry['rating']:6.0f}  {interval[0]:5.0f} to {interval[1]:5.0f}"
        faults = f" (forfeits: {entry['faults']:,})" if entry["faults"] else ""
        lines.append(f"{figures}  {entry['agent']}{faults}")
    if any(map(any, result["matrix"])):
        lines.append("win rates of one against a table of each, in the same order")
        for name, row in zip(names, result["matrix"], strict=True):
            rates = (f"{cell['win_rate']:6.1%}" if cell else f"{'-':>6}" for cell in row)
            lines.append("  ".join([*rates, name]))
    for cycle in result["cycles"]:
        chain = (names[rank] for rank in [*cycle, cycle[0]])
        lines.append(f"a cycle: {' beats a table of '.join(chain)}")
    return "\n".join(lines)


def _run(args: argparse.Namespace, out: IO[bytes]) -> None:
    if args.command != "selfplay":
        out.write(f"{_play(args)}\n".encode())
        return
    from peace_rl.ray import Cluster

    serve(Cluster(args.address)._spread, sys.stdin.buffer, out)


def main() -> int:
    args = _parser().parse_args()
    try:
        # Ray prints its notices, and the output of workers, on standard output.
        with private_stdout() as out:
            _run(args, out)
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return 1
    except Exception as error:
        print(shown(f"error: {error}".encode(errors="replace").decode()), file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
