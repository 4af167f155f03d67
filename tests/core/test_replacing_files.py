"""Replacing a file on systems that the tests can only imitate."""

import errno
import os
import sys
import time
from pathlib import Path

import pytest

from memhub.system.files import write_atomically
from tests.support.folders import snapshot, write


@pytest.fixture
def scanner(monkeypatch):
    """Holds every file for so many seconds of waiting, and returns the waits."""

    def hold(seconds):
        waits, real = [], Path.replace

        def replace(path, target):
            if sum(waits) < seconds:
                raise PermissionError(errno.EACCES, "Access is denied")
            return real(path, target)

        monkeypatch.setattr(time, "sleep", waits.append)
        monkeypatch.setattr(Path, "replace", replace)
        return waits

    return hold


def test_a_file_that_is_held_for_a_moment_is_replaced_and_checked_before_each_try(tmp_path, scanner):
    waits, checks = scanner(0.5), []
    write_atomically(path := write(tmp_path / "a", "old"), b"new", before_replace=lambda: checks.append(1))
    assert path.read_text() == "new" and len(checks) == len(waits) + 1


def test_one_that_stays_held_is_given_up_after_about_a_second(tmp_path, scanner):
    waits = scanner(60)
    with pytest.raises(PermissionError):
        write_atomically(write(tmp_path / "f/a", "old"), b"new")
    assert 0.8 < sum(waits) < 1.5 and snapshot(tmp_path / "f") == {"a": b"old"}


@pytest.mark.parametrize(("is_supported", "expected"), [(True, [51]), (False, [51, "fsync"])])
def test_macos_flushes_the_drives_own_cache_where_it_can(tmp_path, monkeypatch, is_supported, expected):
    fcntl, flushes = pytest.importorskip("fcntl"), []

    def control(descriptor, command):
        flushes.append(command)
        if not is_supported:
            raise OSError(errno.ENOTSUP, "Operation not supported")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(fcntl, "fcntl", control)
        patch.setattr(os, "fsync", lambda descriptor: flushes.append("fsync"))
        write_atomically(tmp_path / "a", b"new")
    assert flushes == expected * 2  # The file, then its folder.
