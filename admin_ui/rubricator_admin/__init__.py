"""The admin UI and the HTTP API."""

from rubricator_admin.app import create_app

__all__ = ["create_app"]
