import json
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from support import HOUSE_RULES, POSITION, last_legal, random_legal

import peace_rl
from peace_rl._ray_command import _tournament_text


def test_evaluate_meets_the_reference_figure():
    result = peace_rl.evaluate("greedy", against="random", games=19_999, seed=1)
    assert result["win_rate"] == pytest.approx(0.747, abs=0.012)
    assert result["ci95"][0] < result["win_rate"] < result["ci95"][1]
    assert (result["games"], result["agents"], result["seed"]) == (20_000, ["greedy", "random"], 1)
    assert json.loads(json.dumps(result)) == result
    assert result.keys() == peace_rl.Evaluation.__annotations__.keys() - {"luck_adjusted"}


def test_a_result_names_what_reproduces_it():
    options = {"against": ["random", "policy"], "games": 12, "players": 3, **HOUSE_RULES}
    result = peace_rl.evaluate("greedy", luck=True, **options)
    assert result["rules"] == {"players": 3, **HOUSE_RULES}
    assert result["models"].keys() == {"policy", "luck"}
    assert result["luck_adjusted"]["win_rate"] != result["win_rate"]
    assert result == peace_rl.evaluate("greedy", luck=True, seed=result["seed"], **options)


def test_a_function_gets_batches_on_the_calling_thread():
    calls = []

    def watched(observations, masks):
        calls.append((threading.get_ident(), observations.shape[1:], masks.shape[1:], len(masks)))
        return list(last_legal(observations, masks))

    result = peace_rl.evaluate(watched, games=200, seed=2, view="table", batch=40, threads=3)
    assert {call[:3] for call in calls} == {(threading.get_ident(), (207,), (29,))}
    assert max(call[3] for call in calls) == 40
    plain = peace_rl.evaluate(last_legal, games=200, seed=2)
    assert result | {"agents": None} == plain | {"agents": None}


def test_a_function_with_its_own_random_stream_is_reproducible():
    def result():
        rng = np.random.default_rng(0)
        return peace_rl.evaluate(lambda _, masks: random_legal(masks, rng), "random", 2000, seed=1)

    assert result() == result()
    assert result()["win_rate"] == pytest.approx(0.25, abs=0.04)


def step_a_vector(opponent):
    peace_rl.VectorEnv(20, opponents=opponent, threads=2).reset(seed=0)


@pytest.mark.parametrize(
    "use",
    [
        lambda policy: peace_rl.evaluate(policy, threads=2),
        lambda policy: peace_rl.evaluate("random", against=policy),
        lambda policy: peace_rl.tournament([policy, "random"]),
        lambda policy: peace_rl.GymEnv(opponents=policy, seat=1).reset(),
        step_a_vector,
    ],
)
def test_an_exception_in_a_function_comes_back_as_itself(use):
    raised = LookupError("mine")

    def broken(observations, masks):
        raise raised

    with pytest.raises(LookupError) as caught:
        use(broken)
    assert caught.value is raised
    assert caught.traceback[-1].name == "broken"


@pytest.mark.parametrize(
    ("policy", "error", "words"),
    [
        (lambda _, masks: np.full(len(masks), 4), peace_rl.IllegalActionError, "row 0: action 4"),
        (lambda _, masks: np.full(len(masks), -1), peace_rl.IllegalActionError, "out of range"),
        (lambda _, masks: masks.mean(1), TypeError, "whole numbers"),
        (lambda _, masks: 0, ValueError, r"must have the shape \(8,\)"),
        (lambda _, masks: None, TypeError, "whole numbers"),
    ],
)
def test_a_wrong_answer_is_an_error_and_never_another_move(policy, error, words):
    with pytest.raises(error, match=words):
        peace_rl.evaluate(policy, games=8, seed=0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"games": 0}, "games must be 1 to"),
        ({"seed": -1}, "seed must be 0 to"),
        ({"threads": 0}, "threads must be 1 to"),
        ({"against": []}, "against must hold at least one agent"),
        ({"reward": "place"}, "no option 'reward'"),
    ],
)
def test_a_wrong_option_is_named(options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        peace_rl.evaluate("random", **options)


def test_a_tournament_rates_functions_beside_specs():
    passer = peace_rl.Agent(lambda _, masks: masks.argmax(1), name="passer")
    result = peace_rl.tournament(["random", "heuristic", passer], games=600, seed=1)
    ratings = {entry["agent"]: entry for entry in result["ratings"]}
    assert result["agents"] == ["random", "heuristic", "passer", "greedy"]
    assert [name for name in ratings if name != "passer"] == ["heuristic", "greedy", "random"]
    assert (result["anchor"], ratings["greedy"]["rating"]) == ("greedy", 0)
    assert sum(entry["wins"] for entry in ratings.values()) == result["games"] == 600


def test_an_agent_that_played_no_game_has_no_rating():
    result = peace_rl.tournament(["random", "random"], games=2, players=2, seed=1)
    first, _, last = result["ratings"]
    assert (last["games"], last["rating"], last["ci95"]) == (0, None, None)
    assert isinstance(first["rating"], float)
    assert _tournament_text(result).splitlines()[-1].split() == ["no", "games", last["agent"]]


def test_model_files_play_as_their_agents_do_however_many_enter(model_file):
    options = {"games": 8, "players": 2, "seed": 1}
    held = peace_rl.tournament(["greedy", *[peace_rl.Agent(model_file)] * 40, "random"], **options)
    assert peace_rl.tournament(["greedy", *[model_file] * 40, "random"], **options) == held


LONG_CALLS = {
    "a tournament": "peace_rl.tournament(['mcts:ms=3600000'])",
    "many games": "peace_rl.evaluate('random', games=10**12)",
    "one long move": "peace_rl.evaluate('mcts:ms=3600000', threads=1)",
    "a function": "peace_rl.evaluate(lambda obs, mask: time.sleep(3600))",
    "a move": "peace_rl.Agent('mcts:ms=3600000').move(position)",
    "a step": "peace_rl.VectorEnv(100_000, opponents='mcts:ms=20').reset()",
    "a step on threads": "peace_rl.VectorEnv(100_000, opponents='mcts:ms=20', threads=2).reset()",
    "serving": "peace_rl.serve('greedy')",
}
INTERRUPTED = """
import os, signal, sys, threading, time, peace_rl
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {}
except KeyboardInterrupt:
    print(peace_rl.evaluate("greedy", games=8)["games"])
"""


@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c_ends_a_long_call_and_leaves_the_package_working(call):
    """Each call would take most of an hour, or for ever."""
    program = f"position = {POSITION}\n{INTERRUPTED.format(call)}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
        try:
            assert process.wait(timeout=60) == 0
            assert process.stdout.read() == b"8\n"
        finally:
            process.send_signal(signal.SIGKILL)


def test_results_are_those_of_the_command_line(programs, model_file):
    def peace(*arguments):
        flags = ["--games=60", "--seed=4", "--players=3", "--json"]
        return json.loads(subprocess.check_output([programs / "peace", *arguments, *flags]))

    options = {"games": 60, "seed": 4, "players": 3}
    theirs = peace("eval", f"policy:model={model_file}", "--against=random", "--against=greedy")
    ours = peace_rl.evaluate(model_file, ["random", "greedy"], luck=True, **options)
    assert ours == {key: theirs[key] for key in ours}
    theirs = peace("tournament", "random", "heuristic")
    ours = peace_rl.tournament(["random", "heuristic"], matrix_games=None, **options)
    assert ours.keys() == peace_rl.Tournament.__annotations__.keys()
    assert ours["matrix"][0][2]["games"] == 60
    assert len(_tournament_text(ours).splitlines()) == 2 + 3 + 1 + 3
    ratings = ours.pop("ratings")
    assert ratings == [{key: entry[key] for key in ratings[0]} for entry in theirs["ratings"]]
    assert ours == {key: theirs[key] for key in ours}
