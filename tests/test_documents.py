"""The manual's code and the examples run as they are written."""

import re
import shlex
from pathlib import Path

import pytest
from commands import command
from synthetic import make_frame

from walkcast.cli.main import walkcast as cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WHOLE_PROGRAMS = ["README.md", "docs/commands.md", "docs/extending.md"]


@pytest.mark.parametrize("page", WHOLE_PROGRAMS)
def test_the_python_in_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        names = {"__name__": "__main__"}
        exec(block, names)
        assert len(names["run"].metrics) and not names["run"].failures


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    text = page.read_text()
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for line in re.findall(r"^(?:\.venv/bin/)?walkcast ([a-z].*(?:\\\n.*)*)", text, re.MULTILINE):
        name, *arguments = shlex.split(line.replace("\\\n", " "), comments=True)
        if own := cli.get_command(None, name):
            assert own.make_context(name, arguments)
        else:
            assert not any(word.startswith("--") for word in arguments), line


@pytest.mark.parametrize(
    "example",
    [
        "--model examples/reversion_forecaster.py:Reversion",
        "--model vmd-gwo-examples/ridge_learner.py:TunedRidge",
        "--model linear --strategy examples/confident_rule.py:Confident",
        "--model linear --strategy examples/trend_strategy.py:WithTheTrend",
    ],
)
def test_an_example_trades(example, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    make_frame(length=900, momentum=0.4).to_csv(tmp_path / "AAA.csv")
    options = ["--horizon", 1, "--start", "2020-06-01", "--out", tmp_path / "run"]
    done = command(capsys, "backtest", tmp_path / "AAA.csv", *example.split(), *options)
    assert done.code == 0, done.err
    assert ",raw," in (tmp_path / "run" / "fills.csv").read_text()
