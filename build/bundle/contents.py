"""What goes into the frozen folder. It runs inside PyInstaller, in the Python that is being frozen."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path, PurePath

# PyInstaller's: the name in the frozen folder, the source, and the kind.
Entry = tuple[str, str, str]

# Optional imports of our libraries that MemHub never reaches.
EXCLUDED_MODULES = [
    *("tkinter", "readline", "curses", "_curses", "setuptools", "pkg_resources", "distutils", "pip", "cryptography"),
    *("huggingface_hub", "hf_xet", "google", "yaml", "tqdm", "fsspec", "rich", "pygments", "anyio", "numpy.f2py"),
    *("requests", "blobfile"),  # tiktoken would fetch a vocabulary with them.
    *("onnxruntime.transformers", "onnxruntime.tools", "onnxruntime.quantization", "webview.__pyinstaller"),
    *("PIL._avif", "PIL._webp", "PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk", "PIL.ImageTk", "PIL.ImageQt"),
]
_UNUSED_FILES = re.compile(
    # ONNX Runtime for C programs: its Python module holds a copy of its own.
    r"(.*/)?(libonnxruntime\.so.*|onnxruntime\.dll)"
    r"|webview/lib/pywebview-android\.jar"
    r"|ucrtbase\.dll|api-ms-win-.*"  # Part of Windows 10.
)
_LINUX_SYSTEM = ("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/share/", "/etc/")
_GTK_FOLDERS = ("gi_typelibs/", "gio_modules/", "share/", "lib/gdk-pixbuf", "webview/lib/")


def modules_in(package: Path) -> list[str]:
    """Every one, since many are imported by name."""
    paths = (path.relative_to(package.parent).with_suffix("") for path in package.rglob("*.py"))
    return sorted(".".join(path.parts).removesuffix(".__init__") for path in paths)


def data_in(package: Path) -> list[tuple[str, str]]:
    files = (path for path in package.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc"))
    return sorted((str(path), str(path.parent.relative_to(package.parent))) for path in files)


def locales_in(package: Path) -> set[str]:
    """Babel's names for our languages, and those that they inherit from."""
    found = {"root", "en", "en_US", "en_US_POSIX"}
    for catalogue in (package / "_webui" / "translations").glob("*.po"):
        parts = catalogue.stem.split("-")
        found |= {"_".join(parts[: count + 1]) for count in range(len(parts))}
    return {name.lower() for name in found}


def wanted(entries: Iterable[Entry], package: Path) -> list[Entry]:
    locales = locales_in(package)

    def is_wanted(name: str, source: str, kind: str) -> bool:
        if name.startswith("babel/locale-data/") and name.endswith(".dat"):
            return PurePath(name).stem.lower() in locales
        if sys.platform == "linux" and (name.startswith(_GTK_FOLDERS) or _is_system_library(source, kind)):
            return False
        return not _UNUSED_FILES.fullmatch(name)

    return [entry for entry in entries if is_wanted(entry[0].replace(os.sep, "/"), *entry[1:])]


def _is_system_library(source: str, kind: str) -> bool:
    """These come from the system's packages, which match its WebKit and its certificates and get its updates."""
    return kind == "BINARY" and source.startswith(_LINUX_SYSTEM) and "python" not in source
