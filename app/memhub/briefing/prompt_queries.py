"""What to search for, given what the user typed."""

import re

from memhub.search.tokens import STOP_WORDS, words_behind

# Words that steer a conversation and name no subject. Any memory can seem close to a prompt of only these.
_STEERING_TEXT = """
ahead agreed alright carry clear compact continue cool correct done fine fix go going good great hello hey hi keep
lets lgtm looks next nice nope now ok okay perfect proceed resume retry right sounds stop sure thank thanks thx try
undo use wait works yeah yep yes 继续 好的 好 谢谢 可以 是的 对 嗯
"""
_NO_SUBJECT = STOP_WORDS | frozenset(_STEERING_TEXT.split())
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])|\n")
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_LONG_PROMPT = 160
_MAX_SENTENCES = 3


def has_subject(text: str) -> bool:
    return bool(_subject_words(text))


def key_sentences(prompt: str) -> list[str]:
    """The sentences of a long prompt that most likely hold its request: questions, the last and the first.

    Searched whole, a request is drowned by the story or the pasted log around it.
    """
    if len(prompt) < _LONG_PROMPT:
        return []
    pieces = (piece.strip() for piece in _SENTENCE_END.split(_CODE_BLOCK.sub("\n", prompt)))
    sentences = [piece for piece in pieces if len(_subject_words(piece)) >= 2 and piece != prompt]
    questions = [sentence for sentence in reversed(sentences) if sentence.endswith(("?", "？"))]
    return list(dict.fromkeys([*questions, *sentences[-1:], *sentences[:1]]))[:_MAX_SENTENCES]


def _subject_words(text: str) -> set[str]:
    return set(words_behind(text).values()) - _NO_SUBJECT
