"""Ratings, comparisons and reviews, and how things show themselves."""

import json
import pickle
import signal
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from support import POSITION, ROOT, last_legal

import peace_rl

COMMAND = [sys.executable, "-c", "import sys, peace_rl._command as it; sys.exit(it.main())"]
MARKUP = "<b>$\\x$"


def timid(obs, mask):
    return mask.argmax(1)


def test_the_two_ratings_say_when_they_disagree_and_namesakes_are_told_apart():
    twins = [peace_rl.Agent(spec, name="twin") for spec in ("beginner", "casual")]
    result = peace_rl.tournament([timid, *twins, "casual"], games=4000, seed=1)
    by_index = sorted(result["ratings"], key=lambda entry: entry["index"])
    assert [entry["label"] for entry in by_index] == [
        "timid",
        "twin",
        "twin (2)",
        "casual",
        "greedy",
    ]
    assert list(result["models"]) == ["casual", "twin", "twin (2)"]
    assert by_index[0]["win_ci95"][1] < 0 < by_index[2]["win_ci95"][0]
    pairs = [[result["ratings"][rank]["label"] for rank in it] for it in result["disagreements"]]
    assert ["timid", "twin"] in pairs
    assert "timid is higher by place, but twin by wins" in result._repr_html_()


def test_runs_are_compared_over_their_seeds(tmp_path):
    # A model that never changes, so that the two runs cannot tie by chance.
    model_file = ROOT / "models/first-release.safetensors"
    for name, rates in {"a-1": (0.3, 0.5), "a-2": (0.5, 0.7), "b-1": (0.2, 0.3)}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "best.safetensors").write_bytes(model_file.read_bytes())
        lines = [{"seconds": 10 * at, "strength/greedy": rate} for at, rate in enumerate(rates)]
        (tmp_path / name / "metrics.jsonl").write_text("\n".join([*map(json.dumps, lines), "{"]))
        config = "tables = [{ players = 4, share = 1 }]\nevaluation = { games = 1000 }"
        (tmp_path / name / "config.toml").write_text(config)
    (tmp_path / "a-1.log").touch()
    groups = {MARKUP: str(tmp_path / "a-*"), "_b": [tmp_path / "b-1"]}
    result = peace_rl.compare(groups, games=100, seed=1, plot=tmp_path / "plot.svg")
    first, second = result["groups"]
    rates = [run["win_rate"] for run in first["runs"]]
    assert first["win_rate"] == pytest.approx(np.mean(rates)) and rates[0] != rates[1]
    assert 0 <= first["ci95"][0] < min(rates) and max(rates) < first["ci95"][1] <= 1
    assert pickle.loads(pickle.dumps(result)).plot()
    with pytest.warns(UserWarning, match="under other rules"):
        assert peace_rl.compare(groups, games=3, players=3)["groups"][0]["curve"] is None
    assert first["curve"]["win_rate"][::39] == pytest.approx([0.4, 0.6])
    assert second["ci95"] is result["differences"][0]["ci95"] is None
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")
    assert [text.get_text() for text in result.plot().axes[0].get_legend().get_texts()][:2] == [
        f"{MARKUP} (n = 2)",
        "_b (n = 1)",
    ]

    agents = peace_rl.compare({"good": ["heuristic"] * 3, "bad": ["random"] * 3}, games=200, seed=1)
    assert agents["differences"][0]["ci95"][0] > 0.2 and "<svg" in agents._repr_html_()
    with pytest.raises(ValueError, match="has no runs"):
        peace_rl.compare({"none": str(tmp_path / "c-*")})


def test_review_and_analysis_give_what_the_command_gives(tmp_path):
    peace_rl.evaluate("greedy", games=2, players=2, seed=1, record=tmp_path / "games")
    review = peace_rl.review(next(peace_rl.records.read(tmp_path / "games")), sims=8)
    command = [*COMMAND, "review", tmp_path / "games", "--sims=8", "--json"]
    printed = json.loads(subprocess.check_output(command))
    assert review == {key: printed[key] for key in review} and len(review["turns"]) > 20
    assert "<svg" in review._repr_html_()
    analysis = peace_rl.analyze("2QA [3QT6], 598 [8A7K], main 0")
    assert analysis["exact"] and round(analysis["moves"][0]["win_probability"], 3) == 0.514


def test_the_command_keeps_its_exit_status_and_hears_ctrl_c():
    done = subprocess.run([*COMMAND, "eval", "gredy"], capture_output=True, text=True)
    assert done.returncode == 2 and "did you mean greedy" in done.stderr
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "bot", "greedy"], **pipes) as bot:
        print('{"type":"hello","protocol":1}', file=bot.stdin, flush=True)
        assert json.loads(bot.stdout.readline()) == {"name": "greedy"}
        bot.send_signal(signal.SIGINT)
        assert bot.wait(30) == -signal.SIGINT


def test_a_position_is_drawn_with_its_cards():
    env = peace_rl.env(3)
    env.reset(options={"position": POSITION})
    for thing in [env, env.position(), peace_rl.State(POSITION)]:
        picture = ElementTree.fromstring(thing._repr_svg_())
        texts = [text.text for text in picture.findall("{*}text")]
        assert "".join(text for text in texts if len(text) == 1) == "K4?7A?Q2?"
        assert "seat 1 to move" in texts


def test_results_show_names_as_text_and_store_as_plain_dictionaries(tmp_path):
    agent = peace_rl.Agent(last_legal, name=MARKUP)
    evaluation = peace_rl.evaluate(agent, games=4, record=tmp_path / "games")
    record = next(peace_rl.records.read(tmp_path / "games"))
    for result in [evaluation, record, peace_rl.tournament([agent], games=8)]:
        assert "&lt;b&gt;" in result._repr_html_() and "<b>" not in result._repr_html_()
        assert b"peace_rl" not in pickle.dumps(result)
        assert (
            pickle.loads(pickle.dumps(result)) == yaml.safe_load(yaml.safe_dump(result)) == result
        )


def test_a_model_for_place_plays_but_gives_no_chances_to_win(tmp_path, programs):
    flags = ["--reward=place", "--games=2", "--set=evaluation.games=4", f"--out={tmp_path}"]
    subprocess.run([programs / "peace-train", *flags], check=True, capture_output=True)
    model = tmp_path / "latest.safetensors"
    assert peace_rl.Agent(model).move(POSITION)
    with pytest.raises(ValueError, match="trained for place"):
        peace_rl.analyze(POSITION, model=model)
    command = [*COMMAND, "analyze", "--position=K4?, 7A?", f"--model={model}"]
    assert "trained for place" in subprocess.run(command, capture_output=True, text=True).stderr
