"""The machinery that filing and attributes share: features, learners, folds, calibration and packing."""
