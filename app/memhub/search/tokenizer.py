"""Text to a model's tokens."""

from pathlib import Path

import msgspec

from memhub.search.granite import NO_TOKEN, Vocabulary
from memhub.search.model_files import MAX_TOKENS, TOKENIZER_FILE, VOCABULARY_FILE, is_default_in


class DefaultTokenizer:
    def __init__(self, folder: Path) -> None:
        from tiktoken import Encoding

        known = msgspec.msgpack.decode((folder / VOCABULARY_FILE).read_bytes(), type=Vocabulary)
        self._encoding = Encoding("granite", pat_str=known.pattern, mergeable_ranks=known.ranks, special_tokens={})
        self.special = [known.first, known.last]

    def encode(self, text: str) -> list[int]:
        tokens = [token for token in self._encoding.encode_ordinary(text) if token < NO_TOKEN]
        return [self.special[0], *tokens[: MAX_TOKENS - 2], self.special[1]]

    def decode(self, tokens: list[int]) -> str:
        return self._encoding.decode([token for token in tokens if token not in self.special])


class AnyTokenizer:
    def __init__(self, folder: Path) -> None:
        import tokenizers

        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER_FILE)).compile()
        self._limit = tokenizers.Truncation(MAX_TOKENS)
        self.special = [id for id, token in self._tokenizer.added_tokens.items() if token.special]

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, padding=None, truncation=self._limit).ids)

    def decode(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens)


def tokenizer_in(folder: Path) -> DefaultTokenizer | AnyTokenizer:
    return DefaultTokenizer(folder) if is_default_in(folder) else AnyTokenizer(folder)
