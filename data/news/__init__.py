"""Dated headlines into a daily sentiment."""
