"""Checking for, fetching and starting an update, against a feed on loopback."""

import json
import shlex
import sys
from importlib import metadata
from pathlib import Path

import pytest

from memhub import __version__
from memhub.core.errors import NotFound, Refused, Unavailable
from memhub.upkeep import installers
from tests.support.machine import ROOT
from tests.support.programs import wait_until
from tests.support.releases import PACKAGE


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Stands in for the system's installers, and returns the files that they were given."""
    if sys.platform == "win32":
        pytest.skip("The stand-ins are shell scripts")
    (folder := tmp_path / "bin").mkdir()
    (given := tmp_path / "given").touch()
    for name in ("gdebi-gtk", "open"):
        (folder / name).write_text(f'#!/bin/sh\necho "{name} $1" >> "{given}"\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("WAYLAND_DISPLAY", "none")
    return lambda: given.read_text().splitlines()


def downloads(hub):
    return [path.name for path in (hub.home.root / "updates").glob("*")]


def test_nothing_is_fetched_until_a_person_asks(releases, user, agent):
    assert user("update.show")["state"] == "unchecked"
    for name in ("update.check", "update.install"):
        with pytest.raises(Refused):
            agent(name)
    assert not releases.requests
    found = user("update.check")
    assert (found["state"], found["newest"], found["bytes"]) == ("available", "99.0.0", len(PACKAGE))
    assert user("update.show") == found
    assert releases.requests == ["/feed"]


@pytest.mark.parametrize(("kind", "program", "suffix"), [("deb", "gdebi-gtk", ".deb"), ("macos", "open", ".dmg")])
def test_a_verified_download_is_handed_to_the_system(releases, user, hub, opened, kind, program, suffix):
    releases.install_as(kind)
    releases.files |= {"/package": f"{releases.url}/mirror", "/mirror": PACKAGE}
    steps = []
    update = hub.call("update.install", {}, user.caller, progress=lambda *step: steps.append(step))
    path = Path(update["path"])
    assert (update["state"], path.suffix, path.read_bytes()) == ("started", suffix, PACKAGE)
    assert wait_until(opened) == [f"{program} {path}"]
    assert len(steps) > 1 and steps[-1] == (len(PACKAGE), len(PACKAGE))


def test_on_windows_the_download_itself_is_run(releases, user, opened):
    releases.install_as("windows")
    path = Path(user("update.install", download_only=True)["path"])
    assert path.name == "memhub-99.0.0.exe" and not path.with_name("ran").exists()
    path.chmod(0o700)
    assert installers.start("windows", path)
    wait_until(path.with_name("ran").exists)


def test_with_no_package_installer_the_apt_line_is_given(releases, user, hub):
    update = user("update.install")
    assert (update["state"], shlex.split(update["command"])) == (
        "downloaded",
        ["sudo", "apt", "install", update["path"]],
    )
    releases.publish(__version__)
    assert user("update.check")["state"] == "current" and not downloads(hub)


@pytest.mark.parametrize(
    "served", [PACKAGE[:-1], PACKAGE + b"#", PACKAGE[:-1] + b"!", None], ids=["short", "long", "altered", "gone"]
)
def test_a_download_that_is_not_what_the_feed_said_is_neither_kept_nor_run(releases, user, hub, opened, served):
    releases.files["/package"] = served
    with pytest.raises(Unavailable):
        user("update.install")
    assert not downloads(hub) and not opened()


def test_a_right_checksum_does_not_excuse_a_wrong_size(releases, user, hub):
    releases.publish(size=len(PACKAGE) + 1)
    with pytest.raises(Unavailable, match="discarded"):
        user("update.install")
    assert not downloads(hub)


@pytest.mark.parametrize(("offered", "state"), [("1.9.0", "current"), ("1.10.0", "current"), ("1.11.0", "downloaded")])
def test_there_is_no_downgrade(releases, user, monkeypatch, offered, state):
    monkeypatch.setattr("memhub.upkeep.feed.__version__", "1.10.0")
    releases.publish(offered)
    assert user("update.install")["state"] == state
    assert ("/package" in releases.requests) == (state == "downloaded")


def test_only_https_is_followed(releases, user, tmp_path, monkeypatch):
    """The test's own server plays a distant one, under a name that is taken off the loopback list."""
    monkeypatch.setattr("memhub.upkeep.feed.LOOPBACK_NAMES", ("127.0.0.1",))
    distant = releases.url.replace("127.0.0.1", "localhost")
    (tmp_path / "package").write_bytes(PACKAGE)
    for url in (f"{distant}/package", (tmp_path / "package").as_uri(), f"{releases.url}/moved"):
        releases.publish(url=url, notes="javascript:void(0)")
        releases.files["/moved"] = f"{distant}/package"
        with pytest.raises(Refused, match="HTTPS only"):
            user("update.install")
    assert "/package" not in releases.requests and user("update.show")["notes_url"] is None
    releases.install_as("deb", feed=f"{distant}/feed")
    with pytest.raises(Refused, match="HTTPS only"):
        user("update.check")


@pytest.mark.parametrize(
    "feed", [b"<html>", b"[]", b"\xff", b'{"version": "../9", "downloads": {}}', b'{"version": "9.0.0"}', None]
)
def test_a_bad_feed_is_explained(releases, user, feed):
    releases.files["/feed"] = feed
    with pytest.raises(Unavailable, match=r"not a release feed|Could not fetch"):
        user("update.check")
    assert user("update.show")["state"] == "unchecked"


def test_a_release_without_this_system_and_a_build_without_a_feed_say_so(releases, user):
    releases.publish(systems=["windows-x86_64"])
    assert user("update.check")["state"] == "no_installer"
    with pytest.raises(NotFound, match="no installer for this system"):
        user("update.install")
    releases.install_as("deb", feed=None)
    assert user("update.check")["state"] == user("update.install")["state"] == "no_feed"


def test_a_checkout_is_told_to_pull(cli):
    assert f"{ROOT}" in (printed := cli("update", "check").stdout) and "bootstrap.py run" in printed


@pytest.mark.parametrize(
    ("marker", "origin", "ending"),
    [
        ("pipx_metadata.json", None, "pipx reinstall memhub"),
        ("uv-receipt.toml", None, "uv tool upgrade --reinstall memhub"),
        ("none", {"url": "https://example.com/memhub", "vcs_info": {"vcs": "git"}}, "git+https://example.com/memhub"),
        ("none", {"url": "file:///memhub-0.1.0-py3-none-any.whl"}, "--upgrade NEW-MEMHUB.whl"),
    ],
)
def test_other_source_installs_are_told_their_own_command(tmp_path, monkeypatch, marker, origin, ending):
    (tmp_path / marker).touch()
    (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(installers, "__file__", str(tmp_path / "lib/site-packages/memhub/upkeep/installers.py"))
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.Distribution.at(tmp_path))
    assert installers.source_command().endswith(ending)
