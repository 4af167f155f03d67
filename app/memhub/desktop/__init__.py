"""The tray icon and the window: `memhub-app`.

Begin with `app`. `menu` is what the `tray` shows, and `actions` what its entries do. The window is a child process,
`window_process`, which shows the pages of `memhub.web`.
"""
