"""What the user typed: whether it names a subject, and which of its sentences to search for."""

import re

from memhub.core.terms import STOP_WORDS, words_behind

# How a brief begins that `memhub continue` gives a tool as its prompt.
CONTINUING = "# Continuing from MemHub"
# Words that steer a conversation and name no subject. Any memory can seem close to a prompt of only these.
_STEERING_TEXT = """
ahead agreed alright carry clear compact continue cool correct done fine fix go going good great hello hey hi keep
lets lgtm looks next nice nope now ok okay perfect proceed resume retry right sounds stop sure thank thanks thx try
undo use wait works yeah yep yes 继续 好的 好 谢谢 可以 是的 对 嗯 行 重试 再试 续吧
ja nein mach weiter danke gut passt bitte si vale sigue continua gracias bien oui merci daccord sim obrigado
да нет давай дальше продолжай спасибо хорошо はい 続け けて 네 계속
"""
_NO_SUBJECT = STOP_WORDS | frozenset(words_behind(_STEERING_TEXT).values())
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])|\n")
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
# What a tool puts into a prompt by itself, such as <task-notification> or <ide_selection>.
_TOOLS_OWN = re.compile(r"^<([a-z]+[-_][a-z_-]+)[^>\n]*>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE)
_GO_ON = re.compile(
    r"(?i)\b(?:continu\w*|resume|carry on|go on|keep going|weiter|sigue|продолжай)\b|继续|接着|続け|계속"
)
_LEFT_OFF = re.compile(r"(?i)\bwhere \w+(?: \w+)? (?:left off|stopped)|(?:继续|接着).{0,12}(?:上次|刚才|之前|没做完)")
_LONG_PROMPT = 160
_MAX_SENTENCES = 3


def typed_part(prompt: str) -> str:
    return _TOOLS_OWN.sub(" ", prompt).strip()


def has_subject(text: str) -> bool:
    return bool(_subject_words(text))


def asks_to_continue(text: str) -> bool:
    """As "continue" and "pick up where Claude left off" do, and "continue to support Python 3.9" does not."""
    return bool(_LEFT_OFF.search(text) or (_GO_ON.search(text) and len(_subject_words(text)) <= 2))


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
