"""Finding passwords on command lines, where only the program and the flag say what they are."""

import re
from collections.abc import Iterator

from memhub.core.secrets import Span, values
from memhub.core.secrets.addresses import is_literal
from memhub.core.secrets.values import Grade

_ARGUMENTS = r"(?:\ [^\s|;&]{1,200}+){0,12}?"
_USER = r"""["']?[\w.@\\-]{1,80}+"""
# The programs, and what stands between their name and the password.
_PASSWORD_AFTER = {
    "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z 7za unrar rar": rf"{_ARGUMENTS}\ -p(?!rint\b)",
    "sshpass": r"\ -p\ ?",
    "docker podman buildah helm skopeo oras az oc cf": rf"(?:\ registry)?\ login{_ARGUMENTS}\ -p\ ?",
    "mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell": rf"{_ARGUMENTS}\ -p\ ",
    "sqlcmd bcp ipmitool mosquitto_pub mosquitto_sub zip unzip": rf"{_ARGUMENTS}\ -P\ ?",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami": rf"{_ARGUMENTS}\ -w\ ",
    "redis-cli valkey-cli": rf"{_ARGUMENTS}\ (?:-a|AUTH|auth)\ ",
    "curl": rf"{_ARGUMENTS}\ (?:-[a-zA-Z]{{0,4}}u\ ?|--(?:proxy-)?user[ =]){_USER}:",
    "http https xh": rf"{_ARGUMENTS}\ (?:-a|--auth)\ {_USER}:",
    "smbclient rpcclient": rf"{_ARGUMENTS}\ -U\ ?{_USER}%",
    "htpasswd": r"\ -\w{0,4}b\w{0,4}\ \S{1,200}+\ \S{1,80}+\ ",
    "openssl": rf"{_ARGUMENTS}\ -pass(?:in|out)?\ pass:",
    "rabbitmqctl": r"\ (?:add_user|change_password)\ \S{1,80}+\ ",
    "ConvertTo-SecureString": r"(?:\ -String)?\ (?=[\"'])",
}
_PROGRAMS = {program: after for programs, after in _PASSWORD_AFTER.items() for program in programs.split()}
_MAY_HOLD_ONE = re.compile(r" -[-a-zA-Z]|rabbitmqctl|redis-cli|chpasswd")
# With a program that is not listed, the value has to look like a password too.
_JOINED_TO_P = r"(?<!\S)-p(?=[^\s-])"
_AFTER_A_USER = r" (?:-[uU] ?|--user(?:name)?[ =])[\w.@-]{1,80}+(?: \S{1,80}+){0,4}? -[pP] ?"
_PIPED = r"""(?x) \b(?:echo|printf)\ (?:-n\ )? (?: ["']?\w{1,40}:(?=[^\n]{1,100}chpasswd) )?
    (?= [^\n|]{4,200}+ \|\ ? (?: sudo\ -S | (?:sudo\ )?chpasswd | [^\n|]{0,120}?--(?:password-)?stdin ) ) """


def find(text: str) -> Iterator[Span]:
    if not (_MAY_HOLD_ONE.search(text) or text.startswith("-p")):
        return
    for program in re.finditer(r"(?<![\w-])[\w-]++(?= )", text):
        after = _PROGRAMS.get(program[0])
        if after and (flag := re.compile(after).match(text, program.end())):
            yield from _password_at(text, flag.end())
    if "|" in text:
        for piped in re.finditer(_PIPED, text):
            yield from _password_at(text, piped.end())
    if "-p" in text or "-P" in text:
        for pattern in (_JOINED_TO_P, _AFTER_A_USER):
            for flag in re.finditer(pattern, text):
                value = values.read(text, flag.end())
                if value and _looks_like_a_password(value.text):
                    yield value.start, value.end


def _password_at(text: str, start: int) -> Iterator[Span]:
    value = values.read(text, start)
    if value and len(value.text) >= 3 and not value.text.startswith("-") and is_literal(value.text):
        yield values.whole(text, value)


def _looks_like_a_password(value: str) -> bool:
    """Not a port, a profile or the rest of a longer flag."""
    grade = values.grade(value)
    is_mixed = not (value.islower() or value.upper() == value or "=" in value)
    return grade >= Grade.STRONG or (grade is Grade.NUMBERED and is_mixed)
