"""Finding documents by their words and meaning. It knows them by number, and nothing of what they are.

`core.terms` feed the `index`, which `keywords` ranks. The `model` fills `vectors`, and `hybrid` ranks by both.
`substring` is for tasks and messages. A partition is a group of documents, such as a project's.
"""
