"""The licences of all that was frozen. It runs inside PyInstaller, in the Python that is being frozen."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from bundle import ROOT, BuildError

_NOTICE = re.compile(r"(licen[cs]e|copying|notice|thirdpartynotices|copyright)[^/]*$|-info/(licenses|sboms)/", re.I)
_CODE = (".py", ".pyc", ".pyi", ".so", ".pyd")
_APACHE = (ROOT / "LICENSE").read_text("utf-8")
_MICROSOFT_RUNTIME = re.compile(r"(vcruntime|msvcp|concrt|vcomp)\d+.*\.dll", re.I)
_WEBVIEW2 = (
    "WebView2Loader.dll and Microsoft.Web.WebView2.*.dll are from Microsoft's WebView2 SDK, and are distributed\n"
    "under its licence: https://www.nuget.org/packages/Microsoft.Web.WebView2\n"
)


def write_licences(folder: Path, sources: Iterable[str], model: str) -> None:
    """`sources` are the files of others that were frozen. One whose origin is unknown fails the build."""
    left = {_key(source) for source in sources}
    texts = {"MemHub": _APACHE, "Python": _python()}
    texts["search-model"] = (
        f"{model}, https://huggingface.co/{model}: by IBM.\n"
        "MemHub has added its adapter to the weights, and keeps them in 8 bits.\n"
        f"Licence: Apache-2.0.\n\n{_APACHE}"
    )
    # Its bootloader is the start of both programs.
    texts["pyinstaller"] = _library(distribution("pyinstaller"))
    if any("webview2" in source.lower() for source in left):
        texts["WebView2"] = _WEBVIEW2
    for library in distributions():
        if used := left & {_key(str(library.locate_file(file))) for file in library.files or ()}:
            texts[library.name.lower()] = _library(library)
            left -= used
    texts |= _debian_packages(left) if sys.platform == "linux" else _conda_packages(left)
    if any(_MICROSOFT_RUNTIME.fullmatch(Path(source).name) for source in left):
        texts["Microsoft-runtime"] = "Microsoft's Visual C++ runtime, under its terms for distributable code.\n"
    python = _key(sys.base_prefix) + os.sep
    unknown = [s for s in left if not s.startswith(python) and not _MICROSOFT_RUNTIME.fullmatch(Path(s).name)]
    if unknown:
        raise BuildError("No licence is known for these files:\n  " + "\n  ".join(sorted(unknown)))
    folder.mkdir(parents=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")


def _key(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))


def _joined(paths: Iterable[Path]) -> str:
    return "".join(f"\n===== {path.name}\n\n{path.read_text('utf-8', 'replace')}" for path in paths if path.is_file())


def _python() -> str:
    base, library = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    places = [base / "LICENSE.txt", base / "LICENSE_PYTHON.txt", library / "LICENSE.txt"]
    # python.org's installer for macOS keeps here the licences of the libraries that it includes.
    text = _joined([*places, base / "Resources/English.lproj/Documentation/license.html"])
    if not text:
        raise BuildError(f"This Python has no licence file in {base}. Build with one from python.org.")
    return f"Python {sys.version.split()[0]}, https://www.python.org\n{text}"


def _library(library: Distribution) -> str:
    facts = library.metadata
    stated = [*(facts.get_all("License-Expression") or facts.get_all("License") or ())]
    stated += [line for line in facts.get_all("Classifier") or () if line.startswith("License ::")]
    authors = facts.get_all("Author") or facts.get_all("Author-email") or ()
    files = (file for file in library.files or () if _NOTICE.search(file.as_posix()) and file.suffix not in _CODE)
    text = _joined(Path(str(library.locate_file(file))) for file in files)
    if not (stated or text):
        raise BuildError(f"{library.name} states no licence, so it cannot be distributed.")
    if "Apache" in " ".join([*stated, text]) and "TERMS AND CONDITIONS" not in text:
        text += f"\n===== Apache-2.0\n\n{_APACHE}"
    source = f"https://pypi.org/project/{library.name}/{library.version}/"
    return "\n".join([f"{library.name} {library.version}, {source}", *authors, *stated, text])


def _debian_packages(left: set[str]) -> dict[str, str]:
    """Takes from `left` the files that it accounts for."""
    # dpkg knows some files by their place before /lib became a link.
    asked = [*left, *(source.removeprefix("/usr") for source in left if source.startswith("/usr/lib/"))]
    found = subprocess.run(["dpkg-query", "--search", *asked], capture_output=True, text=True, check=False).stdout
    texts = {}
    for package, path in re.findall(r"^([a-z0-9.+-]+)\S*: (/.*)$", found, re.M):
        left.discard(_key(path))
        texts[f"debian-{package}"] = Path("/usr/share/doc", package, "copyright")
    return {name: _joined([path]) for name, path in texts.items()}


def _conda_packages(left: set[str]) -> dict[str, str]:
    """Takes from `left` the files that it accounts for."""
    base, texts = Path(sys.base_prefix), {}
    for record in base.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if used := left & {_key(str(base / name)) for name in package["files"]}:
            files = sorted(Path(package["extracted_package_dir"], "info", "licenses").rglob("*"))
            heading = f"{package['name']} {package['version']}, from conda-forge\n{package['license']}\n"
            texts[f"conda-{package['name']}"] = heading + _joined(files)
            left -= used
    return texts
