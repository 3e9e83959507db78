"""The concept classifier: sources of scores, stacking, calibration, novelty detection and strategies."""
