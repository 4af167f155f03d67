"""The package for Debian and Ubuntu."""

import gzip
import hashlib
import shutil
from email.utils import formatdate
from pathlib import Path
from string import Template

from bundle import INSTALLERS, ROOT, empty_folder, run, say
from bundle.staging import ICON_SIZES, Build
from memhub import __version__
from memhub.desktop.icon import render

_SOURCE = INSTALLERS / "debian"
_MAINTAINER = "MemHub maintainers <maintainers@memhub.invalid>"


def make(build: Build, dist: Path) -> Path:
    # PyGObject has no wheel. The system's is frozen, so that the package needs no Python.
    gi = Path(run("/usr/bin/python3", "-Ic", "import gi; print(gi.__path__[0])").strip())
    borrowed = empty_folder(build.stage / "system")
    for path in (gi, *gi.parent.glob("[Pp]y[Gg][Oo]bject-*-info")):
        (borrowed / path.name).symlink_to(path)
    frozen = build.freeze()
    say("Making the .deb")
    root = empty_folder(build.work / "root")
    shutil.copytree(frozen / "memhub", root / "opt/memhub", symlinks=True)
    (root / "opt/memhub" / build.runtime / "licences").rename(root / "opt/memhub/licences")
    _add_desktop_files(root / "usr")
    files = sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    for path in files:
        path.chmod(0o755 if path.parent == root / "opt/memhub" else 0o644)
    architecture = run("dpkg", "--print-architecture").strip()
    _add_control_files(build, root, files, architecture)
    for folder in (root, *(path for path in root.rglob("*") if path.is_dir())):
        folder.chmod(0o755)
    package = dist / f"memhub_{__version__}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z1", "--build", root, package)
    return package


def _add_desktop_files(usr: Path) -> None:
    def place(name: str) -> Path:
        (usr / name).parent.mkdir(parents=True, exist_ok=True)
        return usr / name

    for program in ("memhub", "memhub-app"):
        place(f"bin/{program}").symlink_to(f"/opt/memhub/{program}")
    shutil.copyfile(_SOURCE / "memhub.desktop", place("share/applications/memhub.desktop"))
    shutil.copyfile(ROOT / "icons/memhub.svg", place("share/icons/hicolor/scalable/apps/memhub.svg"))
    for size in ICON_SIZES:
        render(size).save(place(f"share/icons/hicolor/{size}x{size}/apps/memhub.png"))
    shutil.copyfile(_SOURCE / "copyright", place("share/doc/memhub/copyright"))
    shutil.copyfile(_SOURCE / "lintian-overrides", place("share/lintian/overrides/memhub"))
    log = f"memhub ({__version__}) stable; urgency=medium\n\n  * Release {__version__}.\n\n"
    log += f" -- {_MAINTAINER}  {formatdate(localtime=True)}\n"
    place("share/doc/memhub/changelog.gz").write_bytes(gzip.compress(log.encode(), mtime=0))


def _add_control_files(build: Build, root: Path, files: list[Path], architecture: str) -> None:
    control = empty_folder(root / "DEBIAN")
    fields = {
        "version": __version__,
        "architecture": architecture,
        "maintainer": _MAINTAINER,
        "size": sum(-(-path.stat().st_size // 1024) for path in files),
        "libraries": _system_libraries(build, root, files),
    }
    (control / "control").write_text(Template((_SOURCE / "control").read_text()).substitute(fields))
    sums = (f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(root)}\n" for path in files)
    (control / "md5sums").write_text("".join(sums))
    for path in control.iterdir():
        path.chmod(0o644)
    for name in ("preinst", "postinst", "prerm", "postrm"):
        (control / name).write_text((_SOURCE / name).read_text().replace("@RUNTIME@", build.runtime))
        (control / name).chmod(0o755)


def _system_libraries(build: Build, root: Path, files: list[Path]) -> str:
    """The packages, with their oldest versions, that the frozen code links to."""
    folder = empty_folder(build.work / "shlibdeps" / "debian").parent
    (folder / "debian" / "control").write_text("Source: memhub\n")
    binaries = [path for path in files if _is_elf(path)]
    ours = (f"-l{path}" for path in {binary.parent for binary in binaries})
    output = run("dpkg-shlibdeps", "-O", "--ignore-missing-info", f"-S{root}", *ours, *binaries, cwd=folder)
    return output.strip().removeprefix("shlibs:Depends=")


def _is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
