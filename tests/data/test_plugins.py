import shutil
import subprocess
import sys

import cloudpickle
import pytest

from walkcast.data import InputError
from walkcast.data.plugins import load_plugin

FILES = {
    "strategies.py": """
import math, ping, lib.sizes
from data import THRESH
from kit import *

class Mine:
    def answer(self):
        from late import LATE
        import lib.sizes as sizes
        return THRESH, ping.pong.name(), lib.sizes.SIZE, sizes.SIZE, inner(), LATE, math.floor(1.5)
""",
    "data.py": "THRESH = 1",
    "ping.py": "import pong\nNAME = 'ping'",
    "pong.py": "import ping\ndef name():\n    return ping.NAME",
    "lib/sizes.py": "SIZE = 2",
    "kit/__init__.py": "from .parts import inner",
    "kit/parts.py": "def inner():\n    from . import deep\n    return deep.DEEP",
    "kit/deep.py": "DEEP = 3",
    "late.py": "from data import THRESH\nLATE = THRESH + 3",
}
ANSWER = (1, "ping", 2, 2, 3, 4, 1)


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return f"{folder / 'strategies.py'}:Mine"


def test_a_file_imports_its_neighbours_and_nobody_else_can(tmp_path):
    path = list(sys.path)
    assert load_plugin(written(tmp_path, FILES))().answer() == ANSWER
    assert sys.path == path
    assert not {"ping", "lib", "kit", "late"} & sys.modules.keys()


def test_neighbours_reach_a_worker_without_the_disk(tmp_path):
    pickled = cloudpickle.dumps(load_plugin(written(tmp_path / "gone", FILES)))
    shutil.rmtree(tmp_path / "gone")
    worker = "import pickle, sys; print(pickle.load(sys.stdin.buffer)().answer())"
    done = subprocess.run([sys.executable, "-I", "-c", worker], input=pickled, capture_output=True)
    assert done.stdout.decode().strip() == str(ANSWER), done.stderr.decode()


def test_an_edit_is_seen_at_once_even_with_the_folder_on_the_path(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    before = load_plugin(written(tmp_path, FILES))
    after = load_plugin(written(tmp_path, {"data.py": "THRESH = 7"}))
    assert (before().answer()[0], after().answer()[0]) == (1, 7)


def test_a_neighbour_never_shadows_an_installed_module(tmp_path):
    text = "import random, numpy\nMine = random.Random, numpy.ndarray"
    files = {"strategies.py": text, "random.py": "1 / 0", "numpy.py": "1 / 0"}
    assert [kind.__name__ for kind in load_plugin(written(tmp_path, files))] == [
        "Random",
        "ndarray",
    ]


@pytest.mark.parametrize(("text", "cause"), [("1 / 0", "ZeroDivision"), ("def", "data.py, line 1")])
def test_a_broken_neighbour_is_bad_input(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_plugin(written(tmp_path, FILES | {"data.py": text}))
