"""The window's pages.

A page is rendered whole from its address, and the script fetches it again whenever the store changes. So a screen is
one module here with a blueprint called `routes`, its templates, and a line in `navigation.SCREENS`.
"""

from importlib import import_module

from flask import Flask

from memhub.web import language
from memhub.web.pages import helpers, live, picker, shell
from memhub.web.pages.navigation import SCREENS


def install(app: Flask) -> None:
    helpers.install(app)
    language.install(app)
    shell.install(app)
    for part in (live, picker):
        app.register_blueprint(part.routes)
    for module in dict.fromkeys(screen.module for screen in SCREENS):
        app.register_blueprint(import_module(f"{__name__}.{module}").routes)
