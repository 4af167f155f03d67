import apsw


def apply(connection: apsw.Connection) -> None:
    pass
