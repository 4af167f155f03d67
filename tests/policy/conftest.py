from tests.support.dispatching import owner, quick_workers, shop, tool  # noqa: F401
