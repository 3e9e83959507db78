from .private import EngineStatus, PrivateEngine

__all__ = ["EngineStatus", "PrivateEngine"]
