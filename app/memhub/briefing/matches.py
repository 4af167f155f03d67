"""The memories that the prompt hook volunteers: few, and mostly none."""

from contextlib import suppress

from memhub.core import prompts
from memhub.core.call import Call
from memhub.core.errors import HubError
from memhub.memory.filters import Filter
from memhub.memory.hits import Found
from memhub.memory.models import KEYWORDS, VOLUNTEERED, Memory
from memhub.memory.recall import search
from memhub.memory.similar import challengers
from memhub.search import model
from memhub.search.model_files import is_default_in
from memhub.search.vectors import pack
from memhub.store import local

CANDIDATES, _MOST_TOLD = 5, 2
_LEAST_LASTING = 0.6
# By the setting `briefing.matches`: the most to tell, and how likely to be useful each must be.
_LIMITS = {"usual": (_MOST_TOLD, 0.32), "few": (1, 0.45)}


def worth_telling(call: Call, prompt: str, allowed: Filter) -> list[Memory]:
    """Best first. What the conversation has been told is not left out here, so that nothing worse takes its place."""
    setting, prompt = local.setting("briefing.matches"), prompts.typed_part(prompt)
    if setting == "off" or not prompts.has_subject(prompt):
        return []
    most, least = _LIMITS[setting]
    best: dict[int, tuple[float, Found]] = {}
    for query in (prompt, *prompts.key_sentences(prompt)):
        found = candidates(call, query, allowed)
        for hit, chance in zip(found, _chances(call, query, found, allowed), strict=True):
            if chance >= max(least, best.get(hit.memory.seq, (0, hit))[0]):
                best[hit.memory.seq] = (chance, hit)
    chosen = [hit.memory for _, hit in sorted(best.values(), key=lambda pair: -pair[0])[:most]]
    # Told alone, a decision that may have been reversed would be followed.
    told = (each for memory in chosen for each in (memory, *filter(_is_volunteered, challengers(memory, allowed))))
    return list({each.seq: each for each in told}.values())[:_MOST_TOLD]


def states_something_lasting(call: Call, prompt: str) -> bool:
    """As a decision in an aside, a correction or a change of mind does."""
    prompt = prompts.typed_part(prompt)
    if local.setting("briefing.matches") == "off" or not prompts.has_subject(prompt):
        return False
    with suppress(HubError):
        if encoder := model.encoder(call.home):
            from memhub.search import classifier

            chances = classifier.chances("turns", encoder.identity, pack(encoder.encode(prompt)))
            return chances.get("lasting", 0) >= _LEAST_LASTING
    return False


def candidates(call: Call, query: str, allowed: Filter) -> list[Found]:
    found = search(call, query, allowed, 2 * CANDIDATES)[0]
    # A prompt that is an id finds its memory in any state and project.
    passing = allowed.accept([hit.memory.seq for hit in found if _is_volunteered(hit.memory)])
    return [hit for hit in found if hit.memory.seq in passing][:CANDIDATES]


def _is_volunteered(memory: Memory) -> bool:
    return Memory.count(f"seq = ? AND {VOLUNTEERED}", memory.seq) > 0


def _chances(call: Call, query: str, found: list[Found], allowed: Filter) -> list[float]:
    folder = model.chosen_folder(call.home)
    if found and folder and is_default_in(folder) and all(hit.ranked.closeness for hit in found):
        from memhub.briefing.usefulness import chances

        return chances(query, found, KEYWORDS.partitions(allowed.partition_names).documents)
    # The judge knows only the default model's vectors. Without them, a strong match that is about the best must do.
    return [hit.ranked.score if hit.ranked.is_strong and hit.ranked.score > 0.8 else 0 for hit in found]
