import csv
import io

import numpy as np
import pandas as pd
import pytest

from walkcast.reports import spreadsheet, to_csv, write_csv


def cells(frame):
    return list(csv.reader(io.StringIO(to_csv(frame), newline="")))


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_formulas_stay_text(dtype):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", '=A("x",1)']
    frame = pd.DataFrame({"=head": pd.Series(formulas, dtype=dtype)})
    assert cells(frame) == [[f"'{text}"] for text in ["=head", *formulas]]


def test_ordinary_symbols_and_negative_numbers_are_unchanged():
    frame = pd.DataFrame({"symbol": ["^GDAXI", "EURUSD=X", "<script>", "-1.5"], "size": -2.5})
    assert to_csv(frame) == "symbol,size\n^GDAXI,-2.5\nEURUSD=X,-2.5\n<script>,-2.5\n-1.5,-2.5\n"


def test_commas_quotes_and_line_breaks_survive():
    texts = ["a,b", 'say "so"', "two\nlines", "Nestlé"]
    assert cells(pd.DataFrame({"a,\nb": texts})) == [["a,\nb"], *([text] for text in texts)]


def test_floats_keep_every_digit():
    values = np.random.default_rng(0).standard_normal(200) * 10.0 ** np.arange(-100, 100)
    assert [float(text) for (text,) in cells(pd.DataFrame({"x": values}))[1:]] == list(values)


def test_dates_are_iso_and_gaps_are_empty():
    frame = pd.DataFrame(
        {"date": pd.to_datetime(["2024-03-08", None]), "x": [1.5, np.nan], "word": ["a", None]}
    )
    assert to_csv(frame) == "date,x,word\n2024-03-08,1.5,a\n,,\n"
    assert to_csv(frame.iloc[:0]) == "date,x,word\n"


def test_a_file_written_in_pieces_equals_the_text(tmp_path, monkeypatch):
    frame = pd.DataFrame({"symbol": list("abcdé"), "n": range(5)})
    whole = to_csv(frame)
    monkeypatch.setattr(spreadsheet, "ROWS_AT_ONCE", 2)
    write_csv(frame, tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text(encoding="utf-8") == whole
