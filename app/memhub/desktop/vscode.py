"""The VS Code extension: `webui/vscode` packed as a .vsix, which is a ZIP file with two descriptions of itself."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from memhub import __version__
from memhub.core.call import Caller
from memhub.core.paths import Home, resource_folder
from memhub.desktop import icon
from memhub.hub import Hub
from memhub.system.files import write_atomically

TOKEN_NAME = "vscode-extension"

_CONTENT_TYPES = """<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".md" ContentType="text/markdown"/>
  <Default Extension=".png" ContentType="image/png"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""
_PACKAGE_MANIFEST = """<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="{name}" Version="{version}" Publisher="{publisher}"/>
    <DisplayName>{displayName}</DisplayName>
    <Description>{description}</Description>
    <Icon>extension/{icon}</Icon>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
  </Assets>
</PackageManifest>
"""


def write_extension(hub: Hub, caller: Caller, path: Path) -> None:
    """Write the extension for this home, and see that it has a token. The .vsix itself holds no secret."""
    write_atomically(path, _packed(hub.home), mode=0o644)
    token_path = hub.home.root / "vscode-token"
    kept = token_path.read_text(encoding="ascii", errors="ignore").strip() if token_path.exists() else "none"
    if hub.call("token.identify", {"token": kept}, caller)["name"] == TOKEN_NAME:
        return
    if any(token["name"] == TOKEN_NAME for token in hub.call("token.list", {}, caller)["tokens"]):
        hub.call("token.revoke", {"name": TOKEN_NAME}, caller)
    write_atomically(token_path, hub.call("token.add", {"name": TOKEN_NAME}, caller)["token"].encode())


def _packed(home: Home) -> bytes:
    source = resource_folder("webui") / "vscode"
    package: dict[str, Any] = json.loads((source / "package.json").read_bytes()) | {"version": __version__}
    package["contributes"]["configuration"]["properties"]["memhub.home"]["default"] = str(home.root)
    words = {name: escape(value) for name, value in package.items() if isinstance(value, str)}
    picture, packed = BytesIO(), BytesIO()
    icon.render(256).save(picture, "PNG")
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", _CONTENT_TYPES)
        archive.writestr("extension.vsixmanifest", _PACKAGE_MANIFEST.format(**words))
        archive.writestr("extension/package.json", json.dumps(package, indent=2))
        archive.writestr(f"extension/{package['icon']}", picture.getvalue())
        for file in sorted([*source.glob("*.js"), *source.glob("*.md")]):
            archive.writestr(f"extension/{file.name}", file.read_bytes())
    return packed.getvalue()
