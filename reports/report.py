"""report.html."""

from html import escape

from walkcast.reports.assessment import Assessment
from walkcast.reports.tables import Tables


def render(tables: Tables, assessment: Assessment, tearsheet: str | None = None) -> str:
    lines = "".join(f"<p>{escape(line)}</p>" for line in assessment.verdict.lines)
    headline = escape(assessment.verdict.headline)
    table = assessment.summary.to_html(index=False)
    return f'<!doctype html><meta charset="utf-8"><h1>{headline}</h1>{lines}{table}'
