"""Run the quick tests in a Python for Windows, under Debian 13's Wine.

  sudo .venv/bin/python build/wine_tests.py [arguments of pytest, in place of the quick tests]

It needs debootstrap, micromamba, ip, and uv in this Python. The first run fills .work/wine-tests, mostly by
compiling git, and takes about ten minutes. Delete that folder to start again.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from bundle import ROOT, WORK, BuildError, run, say
from bundle.wine import windows_path

HERE = WORK / "wine-tests"
DEBIAN, PYTHON, VENV, GIT = HERE / "debian", HERE / "python", HERE / "venv", HERE / "git" / "mingw64"
VERSION = "3.11"  # 3.12's os.getppid calls PssCaptureSnapshot, which Wine 10 lacks.

# Each test that fails through Wine's own fault, and that fault.
NO_LINKS = "Wine's os.symlink succeeds and makes nothing."
WINE_FAULTS = {
    "clients/test_config_safety.py::test_a_link_that_points_nowhere_is_reported": NO_LINKS,
    "clients/test_connecting.py::test_configs_name_the_link_that_outlives_an_upgrade": NO_LINKS,
    "clients/test_connecting.py::test_a_shared_instruction_file_has_one_block_until_neither_tool_needs_it[True]": (
        NO_LINKS
    ),
    "projects/test_identity.py::test_a_link_to_a_repository_is_that_repository": NO_LINKS,
    "projects/test_identity.py::test_a_project_keeps_its_memories_as_it_grows_up_and_moves": (
        "Under Wine a folder's time of creation moves when a file is made in it."
    ),
    "transfer/test_inbox.py::test_a_linked_file_is_not_wiped": NO_LINKS,
}

VARIABLES = {
    "HOME": HERE,
    "XDG_RUNTIME_DIR": HERE,
    "PATH": "/usr/sbin:/usr/bin",
    "LANG": "C.UTF-8",
    "ORT_DISABLE_TELEMETRY": "1",
    "WINEPREFIX": HERE / "wine",
    "WINEPATH": windows_path(GIT / "bin"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d;ucrtbase=n,b",
}
ENTER = """
debian=$1 checkout=$2; shift 2
ip link set lo up
mkdir -p "$debian$checkout"
mount --bind "$checkout" "$debian$checkout"
mount -t proc proc "$debian/proc"
mount --rbind /dev "$debian/dev"
mount --rbind /sys "$debian/sys"
chroot "$debian" env -i -C "$checkout" "$@" </dev/null 2>&1
"""
# A native git, since MSYS2's answers with POSIX paths, which Git for Windows does not.
BUILD_GIT = r"""
out=$1
mkdir -p /git "$out/bin" "$out/share/git-core/templates/hooks" "$out/share/git-core/templates/info"
cd /git
tar xf /git_*.orig.tar.xz --strip-components=1
# There is no sh, so it starts the other end of a local remote itself.
sed -i 's/conn->use_shell = 1/conn->use_shell = 0/
        s/strvec_push(&conn->args, cmd.buf)/strvec_pushl(\&conn->args, prog, path, NULL)/' connect.c
# It would crash on asking Wine for the name of a pipe.
sed -i 's/#ifdef DETECT_MSYS_TTY/#if 0/' compat/winansi.c
tools=x86_64-w64-mingw32
make -j2 git.exe uname_S=MINGW uname_M=x86_64 uname_O=Msys uname_R=3 MSYSTEM=MINGW64 prefix=/mingw64 \
    CC=$tools-gcc AR=$tools-ar RC="$tools-windres -O coff" CFLAGS="-O0 -w" USE_LIBPCRE= \
    NO_CURL=1 NO_OPENSSL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 NO_PERL=1 NO_TCLTK=1
cp templates/info--exclude "$out/share/git-core/templates/info/exclude"
cp /usr/$tools/lib/zlib1.dll /usr/lib/gcc/$tools/*-win32/libssp-0.dll "$out/bin"
for name in git git-upload-pack git-receive-pack; do cp git.exe "$out/bin/$name.exe"; done
"""


def inside(*command: str | Path) -> list[str | Path]:
    """In Debian 13, with the checkout and no network. Its mounts and processes end with it."""
    apart = ("unshare", "--mount", "--net", "--pid", "--fork", "--kill-child")
    variables = (f"{name}={value}" for name, value in VARIABLES.items())
    return [*apart, "sh", "-ec", ENTER, "sh", DEBIAN, ROOT, *variables, *command]


def install_debian() -> None:
    run("debootstrap", "--variant=minbase", "trixie", DEBIAN)
    sources = DEBIAN / "etc/apt/sources.list"
    binaries = sources.read_text().splitlines()[0]
    sources.write_text(f"{binaries}\n{binaries.replace('deb', 'deb-src', 1)}\n")
    apt = ("chroot", DEBIAN, "apt-get", "--yes", "--no-install-recommends")
    run(*apt, "update")
    run(*apt, "install", "wine", "wine64", "gcc-mingw-w64-x86-64-win32", "libz-mingw-w64-dev", "make", "xz-utils")
    run(*apt, "source", "--download-only", "git")


def install_git() -> None:
    run(*inside("sh", "-ec", BUILD_GIT, "sh", GIT))


def install_python() -> None:
    shutil.rmtree(PYTHON, ignore_errors=True)
    conda = ("--root-prefix", HERE / "mamba", "--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", "-y", "-p", PYTHON, "--platform", "win-64", *conda, f"python={VERSION}")
    run(*inside("sh", "-ec", "wine wineboot --init; wineserver --wait"))  # The wait saves the registry.
    # NumPy needs more of the C runtime than Wine's own has.
    shutil.copyfile(PYTHON / "ucrtbase.dll", HERE / "wine/drive_c/windows/system32/ucrtbase.dll")
    run(*inside("wine", PYTHON / "python.exe", "-m", "venv", windows_path(VENV)))


def install_libraries() -> None:
    exact = run(*inside("wine", PYTHON / "python.exe", "--version")).split()[-1]  # The locks tell patches apart.
    target = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", exact, "--link-mode", "copy")
    install = (sys.executable, "-m", "uv", "pip", "install", "--target", VENV / "Lib/site-packages", *target)
    run(*install, "--require-hashes", "--requirement=locks/app.txt", "--requirement=locks/dev.txt", cwd=ROOT)
    run(*install, "editables")
    offline = ("--no-index", "--no-deps", "--no-build-isolation")
    run(*inside("wine", VENV / "Scripts/python.exe", "-m", "pip", "install", *offline, "--editable", "."))


def main(arguments: list[str]) -> int:
    HERE.mkdir(parents=True, exist_ok=True)
    locks_changed = max(path.stat().st_mtime for path in (ROOT / "locks").iterdir())
    for step in (install_debian, install_git, install_python, install_libraries):
        receipt = HERE / f"{step.__name__}.done"
        if not receipt.exists() or (step is install_libraries and receipt.stat().st_mtime < locks_changed):
            say(step.__name__.replace("install_", "Installing "))
            step()
            receipt.touch()
    options = ("-n", "2", "-m", "not slow", *(f"--deselect=tests/{test}" for test in WINE_FAULTS))
    tier = arguments or ["@tests/quick.txt"]
    pytest = inside("wine", VENV / "Scripts/python.exe", "-u", "-m", "pytest", *options, *tier)
    # Through a pipe, since Python under Wine cannot use every kind of standard output.
    with subprocess.Popen(pytest, stdout=subprocess.PIPE) as tests:
        subprocess.run(["cat"], stdin=tests.stdout)
    return tests.returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except BuildError as error:
        sys.exit(str(error))
