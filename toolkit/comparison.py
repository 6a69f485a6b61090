"""`compare`: several runs judged together, so that trying many cannot flatter the best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from walkcast import reports
from walkcast.destination import claim
from walkcast.folder import writing
from walkcast.run import Run, open_run


@dataclass(frozen=True, eq=False)
class Comparison:
    page: str = field(repr=False)
    summary: pd.DataFrame
    verdict: reports.Verdict

    def _repr_html_(self) -> str:
        return reports.in_notebook(self.verdict.headline, self.verdict.lines, self.summary)

    def save(self, folder: str | Path) -> Path:
        """Write the page and comparison.csv into a new folder, and return the page's path."""
        with writing(folder := claim(Path(folder))):
            reports.write_csv(self.summary, folder / "comparison.csv")
            (folder / "report.html").write_text(self.page, "utf-8")
        return folder / "report.html"


def compare(runs: Sequence[str | Path] | Mapping[str, Run]) -> Comparison:
    """Compare run folders, or runs by name."""
    named = runs if isinstance(runs, Mapping) else {str(run): open_run(run) for run in runs}
    return Comparison(*reports.compare({name: run.tables for name, run in named.items()}))
