"""The memory tables. Committing a memory keeps its search indexes in step."""

import json
import re
from collections.abc import Container, Mapping, Sequence
from hashlib import blake2b
from typing import Any, ClassVar, Literal, Self, get_args

import peewee

from memhub.core import clock
from memhub.core.call import PERSON, Call
from memhub.core.errors import InvalidInput
from memhub.core.ids import derived_id
from memhub.events import MemoriesSeen, publish
from memhub.memory import worth
from memhub.search.index import KeywordIndex
from memhub.search.vectors import VectorIndex
from memhub.store import people
from memhub.store.database import sql
from memhub.store.records import Record, Revision, Table, json_field

Tier = Literal["core", "working", "archive"]
State = Literal["active", "expired", "archived", "superseded", "revoked"]

# The usual kinds. Any other word is accepted too.
KINDS = (
    "note",
    "decision",
    "preference",
    "constraint",
    "correction",
    "lesson",
    "procedure",
    "fact",
    "reference",
)
CORE_KINDS = ("preference", "constraint", "correction")
# SQL for "a tool may be told this"; its one parameter is the present time.
CURRENT = "state = 'active' AND (expires_at IS NULL OR expires_at > ?)"
# The verdicts that put a memory in doubt until someone confirms it.
DOUBTS = ("outdated", "misleading")
# SQL for what a tool may be told unasked. The score is zero only while there is no verdict.
VOLUNTEERED = (
    "tier != 'archive' AND NOT is_proposed AND (standing = 0 OR NOT EXISTS "
    "(SELECT 1 FROM feedback WHERE memory_id = memory.id AND verdict = 'misleading' AND deleted_at IS NULL))"
)
# In its provenance: a person chose to keep its words as they were typed.
UNMASKED = "unmasked"
# What decides whether a memory is told, and what it then says.
FORCE = ("text", "reason", "state", "tier", "pinned", "expires_at", "project_id")

KEYWORDS = KeywordIndex("memory")
VECTORS = VectorIndex(
    "memory", lambda seqs: {memory.seq: memory.searchable_text for memory in Memory.numbered(seqs)}, worth.appraise
)


class Memory(Record):
    LOCAL_FIELDS = ("fingerprint", "feedback_score", "owner", "owners_choice", "is_proposed")
    ERASED: ClassVar[dict[str, Any]] = {
        **dict.fromkeys(("text", "reason", "entity", "state_reason", "kind"), ""),
        **{name: [] for name in ("tags", "anchors", "notes", "applies_to")},
        "provenance": {},
        "state": "forgotten",
        "pinned": False,
    }
    CHOICES: ClassVar[dict[str, Container[Any]]] = {"state": set(get_args(State)) - {"expired"}, "tier": get_args(Tier)}
    CREDIT = ("author", "via")

    project_id = peewee.TextField(null=True)
    kind = peewee.TextField(default="note")
    state = peewee.TextField(default="active")
    tier = peewee.TextField(default="working")
    pinned = peewee.BooleanField(default=False)
    expires_at = peewee.TextField(null=True)
    author = peewee.TextField()
    via = peewee.TextField()
    fingerprint = peewee.BigIntegerField(null=True)
    # From -1 to 1: what feedback says of it.
    feedback_score = peewee.FloatField(default=0.0, column_name="standing")
    entity = peewee.TextField(default="")
    tags: list[str] = json_field(default=list)
    anchors: list[dict[str, Any]] = json_field(default=list)
    provenance: dict[str, str] = json_field(default=dict)
    state_reason = peewee.TextField(default="")
    notes: list[dict[str, str]] = json_field(default=list)
    reason = peewee.TextField(default="")
    text = peewee.TextField()
    # Patterns such as `src/**/*.ts`. With any, it is told when such a file is touched, and is in no briefing.
    applies_to: list[str] = json_field(default=list)
    # None leaves it to the kind.
    private = peewee.BooleanField(null=True)
    # The teammate who first saved it, if one did.
    owner = peewee.TextField(default="")
    # Unless it `is_own`, `pinned` and `tier` are this person's `Stance`, and its revisions hold these instead.
    owners_choice: dict[str, Any] | None = json_field(null=True)
    # It would be a rule here, but a teammate has had a hand in it and this person has not yet decided.
    is_proposed = peewee.BooleanField(default=False)

    @classmethod
    def numbered(cls, seqs: Sequence[int]) -> list[Self]:
        """The live memories with these numbers, in the same order."""
        found = cls.where("seq IN (SELECT value FROM json_each(?))", json.dumps(list(seqs)))
        by_seq = {memory.seq: memory for memory in found}
        return [by_seq[seq] for seq in seqs if seq in by_seq]

    @property
    def shown_state(self) -> str:
        """Expiry is judged on reading, so nothing has to run for a memory to expire."""
        has_expired = self.state == "active" and self.expires_at and self.expires_at <= clock.now()
        return "expired" if has_expired else self.state

    @property
    def is_own(self) -> bool:
        """This person, or a tool of theirs, saved it and wrote its present words."""
        return not (self.owner or people.is_teammates(self.author))

    @property
    def is_kept_private(self) -> bool:
        return not self.owner and self.is_private(self.__data__)

    @classmethod
    def is_private(cls, content: Mapping[str, Any]) -> bool:
        return bool(content.get("kind") == "preference" if content.get("private") is None else content["private"])

    def content(self) -> dict[str, Any]:
        return super().content() | (self.owners_choice or {})

    @property
    def searchable_text(self) -> str:
        files = (anchor["path"] for anchor in self.anchors)
        return "\n".join(filter(None, (self.text, self.reason, self.entity, *self.tags, *files)))

    @classmethod
    def validate(cls, content: dict[str, Any]) -> None:
        if not content["text"].strip():
            raise InvalidInput("The text is empty. Say what should be remembered.")
        if not all(map(_is_anchor, content["anchors"])) or not all(map(_is_note, content["notes"])):
            raise InvalidInput("Its files or notes are not as MemHub writes them.")

    @classmethod
    def never_masked(cls, content: dict[str, Any]) -> tuple[str, ...]:
        provenance = content.get("provenance")
        return ("text", "reason") if isinstance(provenance, dict) and UNMASKED in provenance else ()

    def commit(self, call: Call, action: str, *, quiet: bool = False, follows_all: bool = False) -> Self:
        if self.seq is not None and not self.deleted_at:
            self._credit(call)
        if not self.deleted_at and (self.owners_choice or not self.is_own):
            self._keep_stance(call)
        super().commit(call, action, quiet=quiet, follows_all=follows_all)
        if call.session and not quiet:
            publish(call, MemoriesSeen((self.id,)))
        return self

    def _credit(self, call: Call) -> None:
        """A memory bears the name of whoever wrote its present words: the editor, or who first wrote the same."""
        before = sql("SELECT text, reason FROM memory WHERE seq = ?", self.seq).fetchone()
        if before in (self._words(), ("", "")):
            return
        earlier = (each.content for each in self.history() if each.content)
        same = next((each for each in earlier if (each["text"], each["reason"]) == self._words()), None)
        if same:
            self.author, self.via = same["author"], same["via"]
        elif takes_credit(call.caller.name, has_new_text=before[0] != self.text) or people.is_teammates(self.author):
            self.author, self.via = call.caller.name, call.caller.via

    def _words(self) -> tuple[str, str]:
        return self.text, self.reason

    def follow_stance(self) -> None:
        """Call it with `pinned` and `tier` as a revision has them. No teammate's words are a rule until accepted."""
        self.owners_choice, self.is_proposed = None if self.is_own else self._prominence(), False
        stance = None if self.is_own else Stance.on(self.id)
        if stance and stance.words == self._digest():
            self.pinned, self.tier = stance.pinned, stance.tier
        elif not self.is_own:
            self.is_proposed = _is_rule(self._prominence()) or bool(stance and _is_rule(stance.content()))
            self.pinned, self.tier = False, "working" if self.tier == "core" else self.tier

    def take_stance(self, call: Call) -> None:
        """Keep `pinned` and `tier`, as they now are, for as long as its words stay the same."""
        id = derived_id(self.id, "stance")
        stance = Stance.ever_with_id(id) or Stance(id=id, memory_id=self.id)
        stance.words, stance.pinned, stance.tier, stance.deleted_at = self._digest(), self.pinned, self.tier, None
        stance.commit(call, "edited", quiet=True)
        self.is_proposed = False

    def accept(self, call: Call) -> None:
        """Make it the rule that it was here before a teammate reworded it, or else the rule that its owner meant."""
        before = Stance.on(self.id)
        choice = before.content() if before and _is_rule(before.content()) else self.content()
        self.pinned, self.tier = choice["pinned"], choice["tier"]
        self.take_stance(call)

    def _keep_stance(self, call: Call) -> None:
        stored = Memory.first("seq = ?", self.seq)
        if stored is None:  # It is new, or back from the trash.
            self.follow_stance()
        elif self.is_own:
            if self.is_proposed and self.owners_choice and stored._prominence() == self._prominence():
                self.pinned, self.tier = self.owners_choice["pinned"], self.owners_choice["tier"]
            self.owners_choice, self.is_proposed = None, False
        else:
            self.owners_choice = self.owners_choice or self._prominence()
            was_decided = not self.is_proposed and (_is_rule(self._prominence()) or _is_rule(self.owners_choice))
            if stored._prominence() != self._prominence() or (was_decided and stored._words() != self._words()):
                self.take_stance(call)

    def _prominence(self) -> dict[str, Any]:
        return {"pinned": bool(self.pinned), "tier": self.tier}

    def _digest(self) -> str:
        return derived_id(self.id, self.text, self.reason)

    def note_change(self, revision_before: str, content: dict[str, Any], author: str, action: str) -> None:
        """Have Home show what an agent did to a memory that the person relies on being told."""
        before = self.content_at(revision_before)
        if before is None or action in ("merged", "imported"):
            return
        changed = {name for name in FORCE if before.get(name) != content.get(name)}
        if action != "edited":
            changed.discard("project_id")  # It followed its project.
        if self.owner:  # Its owner's new words, or new pin, are a proposal.
            changed -= {"pinned", "tier", *(("text", "reason") if people.is_teammates(author) else ())}
        was_in_force = before.get("state") == "active" and _is_rule(self._prominence() if self.owner else before)
        if author == PERSON:
            # Putting it away, and taking that back, says nothing of the words that an agent gave it.
            if action == "confirmed" or "text" in changed or ("state" in changed and not self._was_reworded(content)):
                sql("DELETE FROM agent_change WHERE memory_id = ?", self.id)
        elif changed and was_in_force and (self._is_persons() or (people.is_teammates(author) and not self.owner)):
            values = (self.id, revision_before, author, clock.now())
            sql("INSERT OR IGNORE INTO agent_change VALUES (?, ?, ?, ?)", *values)

    def _was_reworded(self, content: dict[str, Any]) -> bool:
        revision = sql("SELECT revision_before FROM agent_change WHERE memory_id = ?", self.id).get
        original = self.content_at(revision) if revision else None
        return original is not None and original["text"] != content["text"]

    def content_at(self, revision_id: str) -> dict[str, Any] | None:
        found = Revision.where("record_id = ? AND id = ?", self.id, revision_id)
        return found[0].content if found else None

    def _is_persons(self) -> bool:
        """They wrote it, or have pinned or otherwise changed it."""
        return bool(sql("SELECT 1 FROM revision WHERE record_id = ? AND author = ?", self.id, PERSON).fetchone())

    def belongings(self) -> list[Record]:
        return [*Feedback.where("memory_id = ?", self.id)]

    def place(self) -> None:
        before = None if self.seq is None else Memory.ever("seq = ?", self.seq)[0]
        self.fingerprint = None if self.deleted_at else fingerprint(self.project_id, self.text)
        super().place()
        if before is None or before._indexed_as() != self._indexed_as():
            self.reindex()

    def discard(self) -> None:
        VECTORS.remove(self.seq)
        KEYWORDS.remove(self.seq)
        worth.forget_appraisal(self.seq, and_uses=True)
        super().discard()

    def reindex(self) -> None:
        """Words are indexed now; meaning is left to the encoder, which never runs under the write lock."""
        VECTORS.remove(self.seq)
        worth.forget_appraisal(self.seq, and_uses=bool(self.deleted_at))
        if self.deleted_at:
            KEYWORDS.remove(self.seq)
        else:
            KEYWORDS.put(self.seq, partition_name(self.project_id), self.searchable_text)
            VECTORS.enqueue(self.seq)

    def _indexed_as(self) -> tuple[str | None, str]:
        return self.project_id, self.searchable_text


class Entity(Record):
    """A thing that memories are about, such as `shop/cart.py`."""

    ERASED: ClassVar[dict[str, Any]] = {"name": "", "kind": ""}

    project_id = peewee.TextField(null=True)
    name = peewee.TextField()
    kind = peewee.TextField(default="")


class Feedback(Record):
    """One author's present verdict on one memory."""

    ERASED: ClassVar[dict[str, Any]] = {"reason": ""}
    CHOICES: ClassVar[dict[str, Container[Any]]] = {"verdict": ("helpful", "irrelevant", "misleading", "outdated")}

    memory_id = peewee.TextField()
    author = peewee.TextField()
    verdict = peewee.TextField()
    reason = peewee.TextField(default="")


class Stance(Record):
    """Whether a memory that a teammate has had a hand in is a rule for this person. It never goes to the team."""

    CHOICES: ClassVar[dict[str, Container[Any]]] = {"tier": get_args(Tier)}

    memory_id = peewee.TextField()
    # A digest of the words that it is about.
    words = peewee.TextField()
    pinned = peewee.BooleanField(default=False)
    tier = peewee.TextField()

    @classmethod
    def on(cls, memory_id: str) -> "Stance | None":
        return cls.first("id = ?", derived_id(memory_id, "stance"))


class AgentChange(Table):
    """An agent's change to a person's pinned or core memory, which the person has not yet kept or undone."""

    memory_id = peewee.TextField(primary_key=True)
    revision_before = peewee.TextField()
    author = peewee.TextField()
    created_at = peewee.TextField()


def _is_rule(content: Mapping[str, Any]) -> bool:
    return bool(content.get("pinned") or content.get("tier") == "core")


def _is_anchor(anchor: dict[str, Any]) -> bool:
    """Its path must stay inside the project."""
    path, lines = anchor.get("path"), anchor.get("lines")
    if not isinstance(lines, list) or not all(isinstance(line, int | str) for line in lines):
        return False
    return isinstance(path, str) and not re.search(r"^[/\\]|^\w:|(^|[/\\])\.\.([/\\]|$)", path)


def _is_note(note: dict[str, str]) -> bool:
    return {"author", "text"} <= note.keys() and bool(clock.STAMP.fullmatch(note.get("created_at", "")))


def takes_credit(editor: str, *, has_new_text: bool) -> bool:
    """Giving an agent's statement a reason does not make it the person's own."""
    return has_new_text or editor != PERSON


def partition_name(project_id: str | None) -> str:
    return project_id or ""


def fingerprint(project_id: str | None, text: str) -> int:
    digest = blake2b(f"{project_id}\n{text}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def default_tier(kind: str) -> str:
    return "core" if kind in CORE_KINDS else "working"
