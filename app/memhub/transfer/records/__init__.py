"""Records as they travel: what export, import and sync have in common.

`wire` is the format. What arrives goes through `validate` and then `receive`, which settles `forks` and joins
`duplicates`. A fork is a record that was changed in two places at once.
"""
