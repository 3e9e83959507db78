"""The admin UI and the HTTP API."""
