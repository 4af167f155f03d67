"""The frozen `memhub`."""

import sys

from memhub.system.frozen import prepare

prepare()

if sys.platform == "win32" and sys.argv[1:2] == ["--installer-step"]:
    from windows_steps import main
else:
    from memhub.cli.main import main

main()
