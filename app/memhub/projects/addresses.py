"""The ways in which a git remote or a folder is spelt."""

import os
import re

_COMMON_ENDINGS = ("com", "org", "net", "io")


def normalise_remote(url: str) -> str | None:
    """`host/owner/name` for every way of spelling one remote; None for a local path, which is not portable."""
    match = re.fullmatch(r"(?!file:)[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.+)", url, re.I) or re.fullmatch(
        r"(?!file:)(?:[^/@]+@)?([^/\\:]{2,}):(?!//)(.+)", url
    )
    if match is None:
        return None
    path = match[2].partition("?")[0].strip("/").removesuffix(".git")
    return f"{match[1]}/{path}".lower()


def path_on_host(remote: str) -> str:
    """`owner/name`, without the words that Azure DevOps and Bitbucket put in only one of their addresses."""
    return re.sub(r"^(?:v3|scm)/|(?<=/)_git/", "", remote.partition("/")[2])


def may_be_one_remote(first: str, second: str) -> bool:
    """Whether two remotes differ only as an SSH alias differs from the host that it stands for."""
    one, other = (remote.partition("/")[0] for remote in (first, second))
    return path_on_host(first) == path_on_host(second) and (_may_stand_for(one, other) or _may_stand_for(other, one))


def local_path(address: str, *, is_windows: bool = os.name == "nt") -> str:
    """The path that a `file:` address means. A bare path stays as it is."""
    if match := re.fullmatch(r"file:(?://(?:localhost(?=/))?)?(.*)", address, re.I | re.S):
        from urllib.parse import unquote

        address = unquote(match[1])
        if not re.match(r"/|[A-Za-z]:", address):  # It names a host.
            address = f"//{address}"
    return re.sub(r"^/(?=[A-Za-z]:)", "", address) if is_windows else address


def _may_stand_for(alias: str, host: str) -> bool:
    """As `work`, `github.com-work`, `ssh.github.com` and `github.work` may for `github.com`."""
    if "." not in alias or re.search(rf"(?:^|[._-]){re.escape(host)}(?:$|[._-])", alias):
        return True
    return host.partition(".")[0] in re.split(r"[._-]", alias) and (
        host.count(".") == 1 and alias.rpartition(".")[2] not in _COMMON_ENDINGS
    )
