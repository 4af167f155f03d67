"""The licences that an installer brings along."""

from pathlib import Path

from memhub.system.installation import installation, program_folder


def bundled_licences() -> dict[str, Path]:
    """Each file, by the name of what it covers. A source install has none: its libraries carry their own."""
    if installation().kind == "source":
        return {}
    beside_package = Path(__file__).parents[2]  # Where a macOS bundle keeps them.
    files = [path for folder in (program_folder(), beside_package) for path in (folder / "licences").glob("*.txt")]
    return {path.stem: path for path in sorted(files, key=lambda path: path.stem.casefold())}
