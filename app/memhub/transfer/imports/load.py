"""Putting what a reader found into the store, a batch at a time."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from memhub.agent_text import memory_words
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import HubError, InvalidInput, Unavailable, disk_full
from memhub.core.ids import derived_id, new_id
from memhub.core.limits import MAX_TEXT_BYTES
from memhub.core.redaction import mask_secrets
from memhub.core.text import flag
from memhub.memory.entities import MAX_NAME_LENGTH
from memhub.memory.fields import check_content
from memhub.memory.models import default_tier
from memhub.projects.models import UNFILED
from memhub.store.backup_files import back_up
from memhub.store.database import explain_failure, reading, sql
from memhub.store.labels import shorten
from memhub.transfer.imports import belongings
from memhub.transfer.imports.belongings import Named, Offer
from memhub.transfer.imports.items import Items
from memhub.transfer.imports.match import IMPORTER, UNDONE, Matcher
from memhub.transfer.imports.report import Imported, Problem, Told
from memhub.transfer.imports.source import Draft, Found, LeftOut, Ours, Source
from memhub.transfer.models import ImportRun
from memhub.transfer.record_types import RECORD_TYPES
from memhub.transfer.records import wire
from memhub.transfer.records.forks import heads_of
from memhub.transfer.records.receive import Receiver
from memhub.transfer.records.validate import Unknown, Validator

# Other writers get their turn between batches.
_BATCH = 1000
_PROBLEMS_SHOWN = 100
_SAMPLES = 5
# These may differ between two files that say the same, such as CLAUDE.md and AGENTS.md.
_SET_ONCE = ("created_at", "provenance", "tags")


class Choices(NamedTuple):
    dry_run: bool = False
    replace: bool = False
    leave_out: Collection[str] = ()
    include: Collection[str] = ()
    # The most memories that a preview lists.
    listed: int = 0
    # For a source that is followed: the import that this carries on. It needs no backup of its own.
    earlier: ImportRun | None = None


class Loader:
    def __init__(self, call: Call, source: Source, format: str, choices: Choices) -> None:
        self._call, self._source, self._validator, dry_run = call, source, Validator(), choices.dry_run
        self._may_replace, self._is_backed_up = choices.replace, call.is_unattended and choices.earlier is not None
        self._items, self._most_listed = Items(source, choices.leave_out, choices.include), choices.listed
        self._choices = choices
        self._offers = belongings.Offers(self._validator)
        self._matcher = Matcher(call, source, dry_run)
        self._run = choices.earlier or ImportRun(path=str(source.path), format=format)
        self._counted_before = Counter(self._run.counts)
        self._added: Counter[str] = Counter()
        # How many of those have been committed.
        self._saved = 0
        # Records that the source words anew, but that were made or changed here.
        self._overruled: list[str] = []
        # A relation may name an entity before its own line describes it, and it counts once.
        self._entities: set[str] = set()
        self._retiring: set[str] = set()
        self.result = Imported(
            path=str(source.path), format=format, dry_run=dry_run, added={}, projects=[], samples=[], problems=[]
        )

    def load(self, found: Iterable[Found]) -> Imported:
        """Cut short, it leaves whole records, and running it again adds the rest."""
        try:
            return self._load(found)
        except Exception as error:
            if self._saved and _is_disk_full(error, self._call):
                raise Unavailable(
                    "The disk filled up after {count} records, which were kept. Free some space and import again "
                    "for the rest, or take them out with {option}.",
                    option=flag("memhub data undo-import"),
                    count=self._saved,
                ) from error
            raise

    def _load(self, found: Iterable[Found]) -> Imported:
        call, result, start = self._call, self.result, self._run.spans
        for batch in chain(self._batches(found), self._retirements()):
            if result.dry_run:
                with reading():
                    self._take(batch, None)
            else:
                if not self._is_backed_up and self._has_news(batch):
                    self._back_up()
                with call.transaction():
                    before = wire.last_seq()
                    self._take(batch, Receiver(call))
                    self._note(before, may_go_on=len(batch) == _BATCH)
                self._saved = self._added.total()
            if len(batch) == _BATCH:
                call.progress(self._source.done, self._source.total)
        taken = [offer.of for offer in self._offers.found.values() if self._take_offer(offer)]
        self._tell_of_belongings(taken)
        if not result.dry_run:
            with call.transaction():
                self._items.save()
        if self._run.spans != start or (taken and not result.dry_run):
            Receiver(call).finish()
            with call.transaction():
                ImportRun.update(finished_at=clock.now()).where(ImportRun.id == self._run.id).execute()
                call.touch("finished", "import", None)
            result.id = self._run.id
        if self._validator.masked:
            call.notice(
                "Masked secrets before saving ({count}). Keep credentials out of MemHub.", count=self._validator.masked
            )
        if self._overruled:
            call.notice(
                "The source words some records otherwise ({count}). What was made or changed here was kept: {ids}.",
                count=len(self._overruled),
                ids=self._overruled[:10],
            )
        if UNFILED in self._matcher.project_names:
            call.notice(
                "It is not known which project some of this belongs to, so that part is unfiled and waits on Home. "
                "To name the project now, use {option}.",
                option=flag("--project"),
            )
        if self._matcher.kept_roles:
            call.notice("Agents that already have roles here were given no more.")
        if self._matcher.loose_links:
            call.notice(
                "Links left out, since the source lacks their records: {count}.", count=self._matcher.loose_links
            )
        result.added, result.projects = dict(+(self._added + self._matcher.added)), sorted(self._matcher.project_names)
        result.problems.sort(key=lambda problem: (problem.file, problem.line))
        return result

    def _retirements(self) -> Iterator[list[tuple[Found, Any]]]:
        """Once the whole source has been read."""
        if batch := [(Found(self._source.path, 0, []), entry) for entry in self._items.retirements()]:
            self._retiring = {entry.id for _, entry in batch}
            yield batch

    def _back_up(self) -> None:
        if not self._is_backed_up:
            back_up(self._call.home, "before-import")
            self._is_backed_up = True

    def _take_offer(self, offer: Offer) -> bool:
        here = belongings.state_of(self._call, offer.of)
        if here == offer.state:
            self.result.known += 1
            return False
        if here is not None and not self._may_replace:
            self.result.differing.append(offer.of)
            return False
        self._added[offer.of.kind] += 1
        if not self.result.dry_run:
            self._back_up()
            change = belongings.take(self._call, offer)
            with self._call.transaction():
                belongings.note(self._run.id, change)
                self._save_run()
        return True

    def _tell_of_belongings(self, taken: list[Named]) -> None:
        """These steer every tool, so none comes in unmentioned."""
        notice = self._call.notice
        if any(each.kind == "profile" for each in taken):
            notice("It holds a profile, which every tool is told when it starts.")
        if names := [each.name for each in taken if each.kind == "recipe"]:
            notice("It holds recipes, which say what their workflows run: {names}.", names=names)
        if names := [each.name for each in taken if each.kind == "skill"]:
            notice("It holds skills: {names}. A new skill is in no tool until you enable it.", names=names)

    def _batches(self, found: Iterable[Found]) -> Iterator[list[tuple[Found, Any]]]:
        """Reading, checking and masking happen here, outside the write lock."""
        batch: list[tuple[Found, Any]] = []
        for each in found:
            outcome = each.outcome
            if isinstance(outcome, HubError):
                self._skip(each, outcome)
                continue
            if isinstance(outcome, LeftOut):
                self._leave_out(each, outcome)
                continue
            for item in [outcome] if isinstance(outcome, Ours) else outcome:
                try:
                    if isinstance(item, Ours) and belongings.is_belonging(item.value):
                        self._offers.add(item.value)
                        continue
                    batch.append(
                        (each, self._validator.entry(item.value) if isinstance(item, Ours) else self._validate(item))
                    )
                except InvalidInput as error:
                    if isinstance(error, Unknown) and isinstance(item, Ours) and item.is_from_newer:
                        raise wire.needs_update() from None
                    self._skip(each, error)
                if len(batch) >= _BATCH:
                    yield batch
                    batch = []
        if batch:
            yield batch

    def _validate(self, draft: Draft) -> tuple[Draft, dict[str, Any]]:
        """The draft, masked, and the whole content that a new record would have."""
        draft.project = self._validator.clean(draft.project)
        if draft.type == "project":
            draft.fields = self._validator.clean(draft.fields)
            return draft, {}
        model = RECORD_TYPES[draft.type]
        defaults = {name: IMPORTER for name in ("author", "via") if name in model._meta.fields}
        if draft.type == "memory":
            check_content(
                *(draft.fields.get(name, "").encode(errors="replace").decode() for name in ("text", "reason"))
            )
            defaults["tier"] = default_tier(draft.fields.get("kind", ""))
        content = self._validator.content(model, defaults | draft.fields)
        if len(content.get("entity") or content.get("name") or "") > MAX_NAME_LENGTH:
            raise InvalidInput("An entity's name has at most {limit} characters. Shorten it.", limit=MAX_NAME_LENGTH)
        if "author" in content:
            content["author"] = shorten(content["author"], 64)
        return draft, content

    def _has_news(self, batch: list[tuple[Found, Any]]) -> bool:
        """Whether a preview of the batch would add anything."""
        trial = Loader(self._call, self._source, "", Choices(True, False, self._items.left_out, self._choices.include))
        trial._matcher.aliases |= self._matcher.aliases
        trial._matcher.earlier = self._matcher.taken
        with reading():
            trial._take([(found, _copied(item)) for found, item in batch], None)
        return bool(+trial._added or trial._matcher.added or self._retiring)

    def _take(self, batch: list[tuple[Found, Any]], receiver: Receiver | None) -> None:
        for found, item in batch:
            try:
                if not isinstance(item, wire.Entry):
                    self._items.note(found.file, item[0])
                    if item[0].id in self._items.left_out:
                        self._list(item[0].id, item[1], item[0].project or "")
                        continue
                elif item.id in self._items.left_out and not self._retiring:
                    continue
                for entry in [item] if isinstance(item, wire.Entry) else self._entries(*item):
                    is_new = receiver.receive(entry) if receiver else self._matcher.pretend(entry)
                    self._count(entry, bool(is_new))
            except InvalidInput as error:
                self._skip(found, error)

    def _entries(self, draft: Draft, content: dict[str, Any]) -> Iterator[wire.Entry]:
        matcher = self._matcher
        if draft.type == "project":
            matcher.describe_project(draft)
            return
        if not matcher.settle_references(draft, content):
            return
        if draft.type == "memory" and (name := content["entity"]):
            entity = Draft(
                "entity", derived_id("entity", content["project_id"] or "", name), {"name": name}, draft.project
            )
            if not matcher.has_entity(content["project_id"], name):
                yield from self._entries(*self._validate(entity))
        if entry := self._entry(draft, content):
            yield entry
        else:
            self.result.known += draft.type != "entity" and not draft.is_stub

    def _entry(self, draft: Draft, content: dict[str, Any]) -> wire.Entry | None:
        """None if it has nothing new. A record follows its source until someone changes it here."""
        parents: list[str] = []
        if self._matcher.is_repeat(draft):
            return None
        if steps := wire.steps_of(draft.id).values():
            head = heads_of(steps)[-1]
            parents = [head.id]
            if head.action != UNDONE:
                said = {name: content[name] for name in draft.fields if name not in _SET_ONCE and not draft.is_stub}
                if head.content is None or head.content | said == head.content:
                    return None
                if head.device != IMPORTER:
                    if "text" in said and all((step.content or {}).get("text") != said["text"] for step in steps):
                        self._overruled.append(draft.id)
                    return None
                content = head.content | said
        elif self._matcher.has_duplicate(draft, content) or _was_changed_here(draft.former_id):
            return None
        at = clock.now() if parents else content["created_at"]
        step = wire.Step(new_id(), parents, IMPORTER, content.get("author", IMPORTER), "imported", at, content)
        return wire.Entry(draft.type, draft.id, [step])

    def _count(self, entry: wire.Entry, is_new: bool) -> None:
        content, result = entry.revisions[-1].content, self.result
        if entry.id in self._retiring and content:
            result.retired.append(shorten(content["text"], 300))
            return
        result.known += not is_new
        self._added[entry.type if content else "deleted"] += is_new and entry.id not in self._entities
        if entry.type == "entity":
            self._entities.add(entry.id)
        if content and entry.type == "project":
            self._matcher.project_names.add(content["name"])
        if is_new and content and content.get("state") == "active" and len(result.samples) < _SAMPLES:
            result.samples.append(shorten(content["text"], 160))
        if is_new and content and entry.type == "task" and result.dry_run and len(result.tasks) < self._most_listed:
            result.tasks.append(shorten(content["title"], 160))
        if is_new and content and entry.type == "memory":
            self._list(entry.id, content, self._matcher.name_of(content["project_id"]))

    def _list(self, id: str, content: dict[str, Any], project: str) -> None:
        if not (self.result.dry_run and "tier" in content):
            return
        if len(self.result.memories) < self._most_listed:
            words = memory_words({"applies_to": []} | content, 2 * MAX_TEXT_BYTES)
            self.result.memories.append(
                Told(id, words, project, content["state"], content["tier"], id in self._items.left_out)
            )
        else:
            self.result.rest += 1

    def _leave_out(self, found: Found, left_out: LeftOut) -> None:
        self.result.left_out_count += 1
        if len(self.result.left_out) < _PROBLEMS_SHOWN:
            message = mask_secrets(left_out.cause.worded(self._call.translate))[0].encode(errors="replace").decode()
            self.result.left_out.append(Problem(str(found.file), found.line, message))

    def _note(self, before: int, *, may_go_on: bool) -> None:
        """In the batch's own transaction, so that even an import that was killed can be undone."""
        run, last = self._run, wire.last_seq()
        if last > before:
            is_first = not run.spans
            is_adjacent = run.spans and run.spans[-1][1] == before
            run.spans = [*run.spans[:-1], [run.spans[-1][0], last]] if is_adjacent else [*run.spans, [before + 1, last]]
            self._save_run()
            if is_first and may_go_on:  # So that one cut short still counts as a change to back up.
                self._call.touch("started", "import", None)

    def _save_run(self) -> None:
        self._run.counts = dict(+(self._counted_before + self._added + self._matcher.added))
        sql("DELETE FROM import_run WHERE id = ?", self._run.id)
        self._run.insert_row()

    def _skip(self, found: Found, error: HubError) -> None:
        self.result.skipped += 1
        self._items.note_damage(found.file)
        if len(self.result.problems) < _PROBLEMS_SHOWN:
            message = mask_secrets(error.message(self._call.translate))[0]
            self.result.problems.append(Problem(str(found.file), found.line, message))


def _was_changed_here(id: str | None) -> bool:
    """A person has forgotten, reworded or put away the record."""
    steps = list(wire.steps_of(id).values()) if id else []
    head = heads_of(steps)[-1] if steps else None
    if head is None or head.device == IMPORTER or head.action == UNDONE:
        return False
    return head.content is None or (head.content["state"], head.content["text"]) != (
        "active",
        (steps[0].content or {}).get("text"),
    )


def _is_disk_full(error: Exception, call: Call) -> bool:
    explained = explain_failure(error, call.home.database)
    return explained is not None and explained.template == disk_full().template


def _copied(item: Any) -> Any:
    return item if isinstance(item, wire.Entry) else (item[0], dict(item[1]))
