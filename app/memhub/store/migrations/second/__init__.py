"""Format 2: a module for each subject."""

import apsw

from memhub.store.migrations.second import imports, people, projects, roles, search, trash, wording


def apply(connection: apsw.Connection) -> None:
    for subject in (imports, people, projects, roles, search, trash, wording):
        subject.apply(connection)
