"""What in the data folder is MemHub's to delete. A test fails when code uses a name that is not here."""

import re
from contextlib import suppress

from memhub.configs.apply import BACKUP_FOLDER
from memhub.configs.interrupted import UNDER_WAY
from memhub.core.ids import ID_PATTERN
from memhub.core.paths import Home, default_home
from memhub.extensions.servers.disabled import ASIDE_FOLDER
from memhub.extensions.skills.models import SKILLS_FOLDER
from memhub.system.files import delete_tree

# The user's work, which may be nowhere else: servers' definitions, their recipes, and what agents wrote for them.
SPARED = (ASIDE_FOLDER, "recipes", "work", "worktrees")

# A data folder that the user chose may hold their own files too, so there only the following are deleted.
OURS = (
    *(
        "memhub.db*",
        "history.db*",
        "app.json",
        "deliveries.json",
        "token",
        "vscode-token",
        "MEMORY.md",
        "BOOTSTRAP.md",
        "INDEX.md",
    ),
    *("app.lock", "configs.lock", "deliveries.lock", "inbox.lock", "snapshots.lock", "sync.lock", "update.lock"),
    *(BACKUP_FOLDER, UNDER_WAY, "stand-ins", "window"),
)
_MOMENT = r"\d{8}T[\d.]+Z"
# Folders with names that anyone might use, and the names of our things in each.
SHARED = {
    "backups": rf"{_MOMENT}-.+|{ID_PATTERN}\.partial.*",
    "damaged": _MOMENT,
    "inbox": r"(?i).+\.jsonl",
    "jobs": rf"(daemon|{ID_PATTERN})\.lock",
    "logs": r"memhub\.log.*",
    "models": r"(?!models--).+--.+|\.staging-.+",
    "runs": ID_PATTERN,
    SKILLS_FOLDER: r".+-[0-9a-f]{16}\.zip",
    "sync": rf"{ID_PATTERN}\.git",
    "updates": r"memhub-[\d.]+\.(deb|exe|dmg)(\.partial)?",
}


def delete_our_data(home: Home) -> list[str]:
    """Returns the names of what is left."""
    root = home.root
    if root == default_home():
        doomed = [path for path in root.iterdir() if path.name not in SPARED]
    else:
        doomed = [path for pattern in OURS for path in root.glob(pattern)]
        for folder, names in SHARED.items():
            doomed += [path for path in (root / folder).glob("*") if re.fullmatch(names, path.name)]
    for path in doomed:
        delete_tree(path)
    for folder in (*SHARED, *SPARED):
        with suppress(OSError):
            (root / folder).rmdir()
    left = sorted(path.name for path in root.iterdir())
    with suppress(OSError):
        root.rmdir()
    return left
