from hosting.actions.uploads import require_hosting, stop_hosting, upload

__all__ = ["require_hosting", "stop_hosting", "upload"]
