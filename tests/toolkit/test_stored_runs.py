"""Run folders of every released format keep opening. The copies hold only what is read back."""

from pathlib import Path

import pandas as pd
import pytest

import walkcast
from walkcast.folder import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_run_opens_whole_and_can_be_traded_and_reported(version, tmp_path):
    folder = Path(__file__).parent / "stored" / f"run-format-{version}"
    run = walkcast.open_run(folder)
    assert run.trade().equity["equity"].tolist() == pytest.approx(run.equity["equity"].tolist())

    assert run.save(tmp_path).is_file()
    for name in ("forecasts.csv", "equity.csv"):
        stored = pd.read_csv(folder / name)
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name)[stored.columns], stored)
