# A tag such as v1.2.3 builds, tries and publishes the installers. Run by hand, it stops before publishing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  FEED: ${{ github.server_url }}/${{ github.repository }}/releases/latest/download/feed.json

defaults:
  run:
    shell: bash

jobs:
  deb:
    runs-on: ubuntu-24.04
    # The oldest system that is supported, since its glibc sets the floor.
    container: debian:12
    timeout-minutes: 30
    steps:
      - name: Install the build's programs
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git python3 python3-venv python3-gi \
            libpython3-dev dpkg-dev binutils
      - uses: actions/checkout@v4
      - run: python3 build/make.py deb --feed "$FEED"
      - name: Install and try it
        run: |
          apt-get install -y --no-install-recommends ./dist/*.deb xvfb xauth dbus
          xvfb-run dbus-run-session python3 build/smoke.py /opt/memhub/memhub --window --online
          apt-get remove -y memhub
          test ! -e /opt/memhub
      - uses: actions/upload-artifact@v4
        with: { name: deb, path: dist/*.deb, if-no-files-found: error }

  windows:
    runs-on: windows-2022
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: choco install nsis --yes --no-progress
      - if: startsWith(vars.WINDOWS_SIGN_COMMAND, 'sign ')
        run: dotnet tool install --global --prerelease sign
      - run: python build/make.py windows --feed "$FEED"
        env:
          WINDOWS_SIGN_COMMAND: ${{ vars.WINDOWS_SIGN_COMMAND }}
          AZURE_TENANT_ID: ${{ secrets.AZURE_TENANT_ID }}
          AZURE_CLIENT_ID: ${{ secrets.AZURE_CLIENT_ID }}
          AZURE_CLIENT_SECRET: ${{ secrets.AZURE_CLIENT_SECRET }}
      - name: Install and try it
        shell: pwsh
        run: |
          $folder = "$env:RUNNER_TEMP\My Programs\MemHub"
          Start-Process (Get-Item dist\*.exe).FullName "/S /D=$folder" -Wait
          python build/smoke.py "$folder\memhub.exe" --window --online
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          Start-Process "$folder\uninstall.exe" /S -Wait
          if (Test-Path $folder) { Get-ChildItem $folder -Recurse; exit 1 }
      - uses: actions/upload-artifact@v4
        with: { name: windows, path: dist/*.exe, if-no-files-found: error }

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    env:
      SIGNS: ${{ secrets.MACOS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - name: Load the signing keys
        if: env.SIGNS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db" password="$(uuidgen)"
          security create-keychain -p "$password" "$keychain"
          security set-keychain-settings "$keychain"
          security unlock-keychain -p "$password" "$keychain"
          security list-keychains -d user -s "$keychain" login.keychain
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
          security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$CERTIFICATE_PASSWORD" -T /usr/bin/codesign
          rm "$RUNNER_TEMP/certificate.p12"
          security set-key-partition-list -S apple-tool:,apple: -k "$password" "$keychain" >/dev/null
          identity="$(security find-identity -v -p codesigning "$keychain" | awk '/Developer ID Application/ {print $2; exit}')"
          echo "MACOS_SIGNING_IDENTITY=${identity:?The certificate is not a Developer ID Application one}" >>"$GITHUB_ENV"
          if [ -n "$APPLE_ID" ]; then
            xcrun notarytool store-credentials memhub --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM_ID" \
              --password "$APPLE_APP_PASSWORD"
            echo "MACOS_NOTARY_PROFILE=memhub" >>"$GITHUB_ENV"
          fi
      - run: python build/make.py macos --feed "$FEED"
      - name: Install and try it
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint /Volumes/MemHub
          ditto /Volumes/MemHub/MemHub.app /Applications/MemHub.app
          hdiutil detach /Volumes/MemHub
          python build/smoke.py /Applications/MemHub.app/Contents/MacOS/memhub --window --online
      - uses: actions/upload-artifact@v4
        with: { name: macos, path: dist/*.dmg, if-no-files-found: error }

  publish:
    if: github.ref_type == 'tag'
    needs: [deb, windows, macos]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      RELEASES: ${{ github.server_url }}/${{ github.repository }}/releases
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - name: Write the release feed
        run: |
          python3 build/feed.py --base-url "$RELEASES/download/$GITHUB_REF_NAME" --notes-url "$RELEASES/tag/$GITHUB_REF_NAME"
          if [ "v$(jq -r .version dist/feed.json)" != "$GITHUB_REF_NAME" ]; then
            echo "The tag is not the version in app/memhub/__init__.py."
            exit 1
          fi
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
