"""Answering questions, and editors' word on the answers."""
