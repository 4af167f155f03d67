from tests.support.browser import browser, window
from tests.support.dispatching import owner, quick_workers, shop, tool

__all__ = ["browser", "owner", "quick_workers", "shop", "tool", "window"]
