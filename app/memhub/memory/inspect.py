"""Why did this come up, and why did that not?"""

from typing import Annotated

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.operation import AllProjects, Effect, operation
from memhub.core.terms import words_behind
from memhub.core.text import fill
from memhub.memory import filters
from memhub.memory.hits import Found, Hit, in_final_order, with_challenger
from memhub.memory.models import Memory
from memhub.memory.recall import MAX_QUERY_LENGTH, Limit, Mode, rank
from memhub.memory.views import Viewer
from memhub.search.ranking import Ranked, strong_similarity

_NEAR_MISSES = 5


class Explained(Hit, kw_only=True):
    # Its place among what recall may return; None if it is kept out.
    position: int | None
    matched_words: list[str]
    # From 0 to 1: the share of the query's words found, and how alike the meanings are (None without a model).
    word_coverage: float
    similarity: float | None
    # What feedback and a pin added to its score.
    adjustment: float
    why: list[str]


class Inspection(Struct):
    query: str
    mode: Mode
    surfaced: list[Explained]
    left_out: list[Explained]


@operation("memory.inspect", Effect.READ, scoped=True)
def inspect(
    call: Call,
    query: Annotated[str, "The question to look into."],
    *,
    id: Annotated[str | None, "A memory that you expected; it is explained wherever it ranks."] = None,
    limit: Limit = 5,
    all_projects: AllProjects = False,
    kind: filters.KindFilter = None,
    tags: filters.TagsFilter = None,
    author: filters.AuthorFilter = None,
) -> Inspection:
    """Explain a recall: what surfaces, what nearly does, what is kept out, and why."""
    query = query.strip()[:MAX_QUERY_LENGTH]
    if not query:
        raise InvalidInput("The query is empty. Give the question that you want explained.")
    filters.mention_unknown_project(call)
    allowed = filters.Filter(call.scope, all_projects, kind, tags, author)
    expected = Memory.find(id) if id else None
    also = [expected.seq] if expected else []

    ranked, mode = rank(call, query, allowed, also=allowed.accept(also))
    order = with_challenger(in_final_order(ranked), allowed)
    positions = {item.memory.seq: position for position, item in enumerate(order, start=1)}
    left_out = order[limit : limit + _NEAR_MISSES] + [item for item in order[limit:] if item.memory.seq in also]
    everywhere, _ = rank(call, query, filters.Filter(call.scope, all_projects=True, state="all"), also=also)
    notable = [item for item in everywhere[:20] if item.is_strong] + [item for item in everywhere if item.seq in also]
    left_out += [item for item in in_final_order(notable) if allowed.failed_by(item.memory.seq)]
    if expected and expected.seq not in {item.memory.seq for item in order[:limit] + left_out}:
        left_out.append(Found(expected, Ranked(expected.seq, 0, is_strong=False)))

    explainer = _Explainer(call, query, allowed, positions, limit)
    distinct = {item.memory.seq: item for item in left_out}.values()
    return Inspection(query, mode, [*map(explainer.explain, order[:limit])], [*map(explainer.explain, distinct)])


class _Explainer:
    def __init__(self, call: Call, query: str, allowed: filters.Filter, positions: dict[int, int], limit: int) -> None:
        self._call, self._allowed, self._positions, self._limit = call, allowed, positions, limit
        self._words = words_behind(query)
        self._viewer = Viewer(call.scope, call.translate)

    def explain(self, item: Found) -> Explained:
        ranked = item.ranked
        words = [word for term, word in self._words.items() if term in ranked.keywords.terms]
        return Explained(
            **item.hit_fields(self._viewer),
            position=self._positions.get(ranked.seq),
            matched_words=words,
            word_coverage=round(ranked.keywords.coverage, 2),
            similarity=None if ranked.similarity is None else round(ranked.similarity, 2),
            adjustment=round(item.adjustment, 3),
            why=self._obstacles(item) + self._evidence(item, words),
        )

    def _obstacles(self, item: Found) -> list[str]:
        _, position = self._call.translate, self._positions.get(item.memory.seq)
        found = []
        for name in self._allowed.failed_by(item.memory.seq):
            if name == "state":
                found.append(fill(_("It is {state}."), {"state": _(item.memory.shown_state)}))
            elif name == "project":
                found.append(_("It belongs to another project."))
            else:
                found.append(fill(_("The {name} filter keeps it out."), {"name": name}))
        if position and position > self._limit:
            values = {"position": position, "limit": self._limit}
            found.append(fill(_("It ranks {position}, and only {limit} are returned."), values))
        return found

    def _evidence(self, item: Found, words: list[str]) -> list[str]:
        _, similarity = self._call.translate, item.ranked.similarity
        found = [
            fill(_("It has the words: {words}."), {"words": words}) if words else _("It shares no word with the query.")
        ]
        if similarity is not None:
            is_close = similarity >= strong_similarity(0)
            found.append(_("Its meaning is close.") if is_close else _("Its meaning is not close."))
        if item.ranked.is_heir:
            found.append(_("That is true of a memory that it replaced."))
        if abs(item.memory.feedback_score) > 0.01:
            found.append(_("Feedback raised it.") if item.memory.feedback_score > 0 else _("Feedback lowered it."))
        if item.memory.pinned:
            found.append(_("It is pinned."))
        if item.newer:
            found.append(_("A newer memory says nearly the same."))
        if not item.ranked.is_strong:
            found.append(_("It is a weak match, so no hook would add it to a prompt."))
        return found
