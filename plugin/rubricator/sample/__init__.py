"""The demo's help centre."""
