"""The tabs of report.html, one to a module."""
