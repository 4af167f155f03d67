"""The frozen `memhub-app`."""

from memhub.system.frozen import prepare

prepare()

from memhub.desktop.packaged import main  # noqa: E402

main()
