"""Finding the shipped configs."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def shipped_configs() -> dict[str, Path]:
    """By name. They lie inside an installed package, and beside that of a checkout."""
    installed = _PACKAGE / "configs"
    folder = installed if installed.is_dir() else _PACKAGE.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.cfg"))}
