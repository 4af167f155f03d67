"""Write `locks/`: every library's exact version and hashes, for all systems. It needs `uv` on the PATH.

Run it after changing the dependencies in pyproject.toml. Arguments go to `uv pip compile`, such as --upgrade.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_OPTIONS = ("--universal", "--python-version=3.11", "--generate-hashes", "--no-header", "--no-annotate", "--quiet")


def main() -> None:
    _compile("app")
    # One that app.txt has only for some systems may be needed on others too.
    in_app = sorted(set(re.findall(r"(?m)^([\w.-]+)==\S+ \\$", (ROOT / "locks/app.txt").read_text(encoding="utf-8"))))
    for extra in ("dev", "build"):  # Each holds only what it adds, and is installed together with app.txt.
        _compile(extra, f"--extra={extra}", "--constraint=locks/app.txt", *(f"--no-emit-package={n}" for n in in_app))


def _compile(name: str, *options: str) -> None:
    command = ["uv", "pip", "compile", "pyproject.toml", f"--output-file=locks/{name}.txt", *_OPTIONS, *options]
    subprocess.run([*command, *sys.argv[1:]], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
