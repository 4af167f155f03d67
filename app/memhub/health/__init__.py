"""Finding what is wrong: `health check`, `health fix`, `doctor` and `verify`.

`check` looks at the data, `doctor` at the surroundings and the tools, and `verify` starts our own server and hooks.
"""
