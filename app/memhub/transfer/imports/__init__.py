"""`data import` and its undo: from a file of any known format to records.

`detect` picks one of the `formats/`, which reads drafts from a `source`. `match` fits them to what the store has, and
`load` writes them. `discover` looks for other tools' memories on this computer.
"""
