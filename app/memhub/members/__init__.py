"""Agents, roles and teams as the rest of MemHub sees them. Their commands are in `teams/`.

`membership` says who is in what, `directory` turns a typed name into an address, and `actions` are the words that
roles and policy rules are written in.
"""
