"""MemHub as an extension of Claude Desktop: an `.mcpb`, which is a ZIP file with a manifest."""

import json
from io import BytesIO
from pathlib import Path
from typing import Annotated
from zipfile import ZipFile

from msgspec import Struct

from memhub import __version__
from memhub.clients.content import SERVER_NAME
from memhub.clients.launcher import launcher
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.system.files import write_atomically

_FILE_NAME = "memhub.mcpb"


class Bundle(Struct):
    path: str


@operation("client.bundle", Effect.WRITE, person_only=True, lock="manual")
def bundle(
    call: Call, path: Annotated[str | None, Verbatim, "A folder, or an .mcpb file. Default: Downloads."] = None
) -> Bundle:
    """Make an extension for Claude Desktop, which starts this install. Open the file to add it to Claude."""
    downloads = Path.home() / "Downloads"
    target = call.path(path) if path else downloads if downloads.is_dir() else Path.home()
    target = (target / _FILE_NAME if target.is_dir() else target).absolute()
    if target.suffix != ".mcpb" or not target.parent.is_dir():
        raise InvalidInput("Cannot write {path}. Give a folder that exists, or an .mcpb file in one.", path=target)
    program, *arguments = [*launcher(), "mcp", "--client", "claude-desktop", "--home", str(call.home.root)]
    manifest = {
        "manifest_version": "0.3",
        "name": SERVER_NAME,
        "display_name": "MemHub",
        "version": __version__,
        "description": "One memory for all the AI tools on this computer.",
        "author": {"name": "MemHub"},
        "license": "Apache-2.0",
        # The program is not packed in, so that Claude uses the same version as every other tool.
        "server": {"type": "binary", "entry_point": program, "mcp_config": {"command": program, "args": arguments}},
        "tools_generated": True,
        "prompts_generated": True,
    }
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
    write_atomically(target, packed.getvalue(), mode=0o644)
    return Bundle(str(target))
