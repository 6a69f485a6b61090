"""Yahoo Finance, through a local store."""
