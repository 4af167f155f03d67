# PyInstaller's recipe for one folder with both programs. `build/make.py` runs it on the folder that it staged.
import json
import os
import plistlib
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files

sys.path.insert(0, SPECPATH)
from bundle import INSTALLERS, contents
from bundle.licences import write_licences

stage = Path(sys.argv[1])
package, facts = stage / "memhub", json.loads((stage / "facts.json").read_bytes())
ENTRIES = {"memhub-app": "start_app", "memhub": "start_console"}

# tiktoken imports its plugins' package by name.
modules = [*contents.modules_in(package), "tiktoken_ext.openai_public"]
if sys.platform == "linux":
    modules += [name for name in contents.modules_in(stage / "system" / "gi") if name.startswith("gi.overrides")]

found = Analysis(
    [str(Path(SPECPATH, "entry", f"{entry}.py")) for entry in ENTRIES.values()],
    pathex=[str(stage), str(stage / "system")],
    hiddenimports=modules,
    runtime_hooks=[str(Path(SPECPATH, "entry", "under_wine.py"))] if "WINEPREFIX" in os.environ else [],
    datas=contents.data_in(package) + collect_data_files("lucide"),
    excludes=contents.EXCLUDED_MODULES + (["truststore"] if sys.platform == "linux" else []),
    # Modules are files in the runtime folder. In an archive they would be part of the program, which an upgrade
    # replaces while servers still read from it.
    noarchive=True,
)
binaries, datas = contents.wanted(found.binaries, package), contents.wanted(found.datas, package)
# These would point GTK at a frozen copy, and every child process too.
scripts = [script for script in found.scripts if not script[0].startswith("pyi_rth_g")]

frozen = (*binaries, *datas, *found.graph.make_pure_toc())
sources = [source for _, source, kind in frozen if kind != "SYMLINK" and source and os.path.isfile(source)]
ours = (str(package), workpath, SPECPATH)
write_licences(stage / "licences", [source for source in sources if not source.startswith(ours)], facts["model"])
datas += [(f"licences/{path.name}", str(path), "DATA") for path in (stage / "licences").iterdir()]


def windows_details(name):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, facts["version"].split(".")), 0)
    texts = {
        "ProductName": "MemHub",
        "FileDescription": "MemHub" if name == "memhub-app" else "MemHub for AI tools and the terminal",
        "FileVersion": facts["version"],
        "ProductVersion": facts["version"],
        "OriginalFilename": f"{name}.exe",
        "LegalCopyright": "Apache License 2.0",
    }
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in texts.items()])
    parts = [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])]
    return {"icon": str(stage / "memhub.ico"), "version": info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), parts)}


def program(name):
    details = {"contents_directory": facts["runtime"]}
    if sys.platform == "win32":
        details |= windows_details(name)
    elif sys.platform == "darwin":
        details = {
            "codesign_identity": os.environ.get("MACOS_SIGNING_IDENTITY") or None,
            "entitlements_file": str(INSTALLERS / "macos" / "entitlements.plist"),
        }
    own = [script for script in scripts if script[0] == ENTRIES[name] or script[0] not in ENTRIES.values()]
    options = [("X utf8", None, "OPTION")] if sys.platform != "win32" else []
    return EXE(
        PYZ(found.pure), own, options, exclude_binaries=True, name=name, console=name == "memhub", upx=False, **details
    )


folder = COLLECT(*map(program, ENTRIES), binaries, datas, name="memhub", upx=False)
if sys.platform == "darwin":
    details = plistlib.loads((INSTALLERS / "macos" / "Info.plist").read_bytes())
    BUNDLE(
        folder,
        name="MemHub.app",
        icon=str(stage / "memhub.icns"),
        bundle_identifier=details["CFBundleIdentifier"],
        version=facts["version"],
        info_plist=details | {"CFBundleVersion": facts["version"]},
    )
