"""The admin UI and the HTTP API."""

from rubricator.workflows.accounts.provider import IdentityProvider
from rubricator_admin.app import create_app

__all__ = ["IdentityProvider", "create_app"]
