"""The `decisis` command."""

import gc

__all__ = ["main"]


def main() -> None:
    # Modules and documents leave no cycles behind, so frequent collections would only walk them
    # again and again. This comes before the imports, which take most of a short command's time.
    gc.set_threshold(200_000, 50, 100)
    from . import app

    app.main()
