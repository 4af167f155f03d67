"""History: an index of the tools' own transcripts, to search them and to continue one in another tool.

`sources` finds the files, `readers` turn them into events, and `indexing` has `writing` put those into the `database`.
`places` says whose a conversation is. The commands are in `switches` (enable, disable, forget, leave-out, allow),
`status` (find, status, index), `browse` (list, show), `search`, `brief` and `suggestions` (also keep and dismiss).
`for_hooks` is what tools are told unasked.
"""
