"""PyInstaller finds the hook here, through an entry point."""

from pathlib import Path


def folders() -> list[str]:
    return [str(Path(__file__).parent)]
