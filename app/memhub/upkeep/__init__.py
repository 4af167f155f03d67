"""Looking after this install.

The commands `settings`, `token`, `autostart`, `update`, `pause` and `uninstall`, each in the file of its name.
"""
