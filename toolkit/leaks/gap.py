"""A finished audit."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from walkcast import reports
from walkcast.destination import claim
from walkcast.folder import writing
from walkcast.leaks.protocols import CAUSAL, PAPER

KEYS = ["symbol", "model", "horizon"]
SHOWN = ["n", "rmse", "mape", "r2", "theil_u", "direction", "looks_ahead"]


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """Every table names its rows' `protocol`, and all but `causal` have seen the future."""

    forecasts: pd.DataFrame
    redrawn: pd.DataFrame | None
    interval: float
    notes: tuple[str, ...]
    failures: tuple[str, ...]

    @cached_property
    def breakdown(self) -> pd.DataFrame:
        """`metrics`, with a row for each kind of look-ahead on its own."""
        table = pd.concat(
            reports.score(rows, self.interval).assign(protocol=protocol)
            for protocol, rows in self.forecasts.groupby("protocol", sort=False)
        )
        order = self.forecasts[["symbol", "model", "protocol", "horizon"]].drop_duplicates()
        table = order.merge(table)
        causal = table[table["protocol"] == CAUSAL.name][[*KEYS, "rmse"]]
        return table.assign(
            looks_ahead=table["protocol"] != CAUSAL.name,
            error_hidden=1 - table["rmse"] / table[KEYS].merge(causal, how="left")["rmse"],
        )

    @property
    def metrics(self) -> pd.DataFrame:
        """The table of audit.csv: each model under `paper` and `causal`, and no change."""
        both = self.breakdown["protocol"].isin([PAPER.name, CAUSAL.name])
        return self.breakdown[both].reset_index(drop=True)

    @property
    def summary(self) -> pd.DataFrame:
        return self.breakdown[["symbol", "model", "protocol", "horizon", *SHOWN]]

    @property
    def verdict(self) -> list[str]:
        return reports.audit_verdict(self.breakdown)

    def save(self, folder: str | Path) -> Path:
        """Write audit.csv, breakdown.csv and the page into a new folder; return the page's path."""
        page = reports.render_audit(
            self.breakdown, self.forecasts, self.redrawn, self.notes, self.failures
        )
        with writing(folder := claim(Path(folder))):
            reports.write_csv(self.metrics, folder / "audit.csv")
            reports.write_csv(self.breakdown, folder / "breakdown.csv")
            (folder / "report.html").write_text(page, "utf-8")
        return folder / "report.html"

    def _repr_html_(self) -> str:
        return reports.in_notebook(self.verdict[0], self.verdict[1:], self.summary)

    def __repr__(self) -> str:
        return "\n".join([*self.verdict, self.summary.to_string(index=False, na_rep="")])
