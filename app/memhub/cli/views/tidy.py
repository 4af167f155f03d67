"""Proposals to tidy up, in the terminal."""

from collections.abc import Iterator

from memhub.agent_text import proposal_entry
from memhub.cli.views import Result


def show_list(found: Result) -> Iterator[str]:
    for proposal in found["proposals"]:
        yield f"{proposal['id']}\n  {proposal_entry(proposal)}"
    if found["has_more"]:
        yield "There are more. They are listed once these are settled."
    yield "Settle them with: memhub tidy accept ID…, or decline." if found["proposals"] else "There is nothing to tidy."


def show_accept(result: Result) -> Iterator[str]:
    yield f"Tidied {len(result['memories'])}. To take it back: memhub memory undo {' '.join(result['undo'])}"


def show_decline(result: Result) -> Iterator[str]:
    yield f"Kept {len(result['memories'])}."
