"""Learners, calibration and strategies: from terms to the concept at which a document stops."""
