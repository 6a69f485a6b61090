"""Daily signals: the walk forward, continued from a stored state."""
