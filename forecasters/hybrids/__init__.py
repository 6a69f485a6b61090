"""A model is `[decomposer-][optimizer-]learner`: how names are read and parts are composed."""
