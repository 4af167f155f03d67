"""The rules that find credentials in text. `memhub.core.redaction` runs them.

`keys`, `addresses`, `commands`, `logins`, `labelled` (with `sentences`) and `tables` each find one kind. `labels` and
`vocabulary` know what a credential is called, `values` and `randomness` what one looks like, and `weighing` puts the
two together.

Every string that is stored passes through here. So a rule starts with a cheap test that most text fails, and its other
patterns stay strings, which `re` compiles when they are first needed. Every repeat is bounded or cannot backtrack, and
a rule looks only so far around what it found, which keeps the time linear.
"""

MASK = "[masked]"

Span = tuple[int, int]
