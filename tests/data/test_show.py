import io

import pandas as pd
from click.testing import CliRunner
from price_files import QUOTES, assert_quotes, load_text, price_text

from walkcast.cli.data import data


def show(folder, text, *options):
    (folder / "ACME.csv").write_text(text)
    return CliRunner().invoke(
        data, ["show", str(folder / "ACME.csv"), *options], catch_exceptions=False
    )


def test_the_summary_tells_the_reading_and_every_kind_of_fault(tmp_path):
    frame = QUOTES.drop(QUOTES.index[5:10])
    frame.iloc[10:16] = frame.iloc[10]
    frame.loc["2024-02-05", "High"] = 1
    frame.loc["2024-02-19":, ["Open", "High", "Low", "Close"]] /= 4
    printed = show(tmp_path, frame.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y")).stdout
    for part in [
        "ACME: 35 daily bars, 2024-01-01 to 2024-02-23",
        "close = Close",
        "dates day first, decimal comma",
        "2024-01-08 to 2024-01-12 (5 sessions)",
        "2024-01-23 to 2024-01-29 (5 unchanged closes)",
        "impossible bars  2024-02-05",
        "4-for-1 split on 2024-02-19",
    ]:
        assert part in printed


def test_the_csv_holds_the_clean_bars_alone_and_reads_back(tmp_path):
    result = show(tmp_path, price_text() + "2024-02-24,,,,,\n", "--format", "csv")
    assert result.stdout.startswith("symbol,date,open,high,low,close,volume\nACME,2024-01-01,")
    assert "ACME: 1 row without a close dropped" in result.stderr
    assert_quotes(load_text(tmp_path, result.stdout))


def test_a_symbol_that_looks_like_a_formula_stays_text(tmp_path):
    text = "date,symbol,close\n2024-01-02,=1+1,5\n2024-01-02,B,6\n"
    printed = show(tmp_path, text, "--format", "csv").stdout
    assert pd.read_csv(io.StringIO(printed))["symbol"].tolist() == ["'=1+1", "B"]
