"""Having HTTPS trust what Windows or macOS does. The Python from python.org has no roots of its own on a Mac."""

import sys


def trust_the_system() -> None:
    if sys.platform != "linux":
        sys.meta_path.insert(0, _AtFirstUse())


class _AtFirstUse:
    """Most processes never make a connection, and loading `ssl` would slow every hook."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "urllib.request":
            import truststore

            truststore.inject_into_ssl()
