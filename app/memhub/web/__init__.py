"""The HTTP API and the window's pages.

`server` runs the Flask `app`, and `guard` decides who may speak to it. `api` makes a route of each operation.
`pages/SCREEN.py` serves the templates in `webui/templates/SCREEN/`, in the reader's `language`.
"""
