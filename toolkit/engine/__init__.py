"""Features, tuning, fits, calibration and trades, as pure tasks on any workers."""
