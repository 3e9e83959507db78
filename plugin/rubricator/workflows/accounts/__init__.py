"""Who may use the admin UI and the HTTP API, and how they get in."""
