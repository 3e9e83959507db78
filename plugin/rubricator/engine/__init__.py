"""The private engine: an OpenSearch on loopback, for users who name no server of their own."""

from rubricator.engine.private import EngineStatus, PrivateEngine

__all__ = ["EngineStatus", "PrivateEngine"]
