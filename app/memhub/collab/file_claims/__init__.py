"""The `file` commands: who is editing which files.

A claim is a lease on one of the `paths`. `before_edit` is what a tool's edit hook runs.
"""
