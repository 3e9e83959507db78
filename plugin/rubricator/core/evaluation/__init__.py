"""Measuring filings against labelled documents."""
