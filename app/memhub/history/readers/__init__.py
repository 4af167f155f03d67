"""One reader for each tool. It turns the tool's own records into `events`, and never writes to a source.

A reader's `FORMATS` has a pattern for each kind of file below the folders that the tool's catalogue entry names.
"""
