"""The .vsix, installed into a real build of VS Code (code-server, from conda-forge) and driven in Chromium."""

import json
import os
import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import launch
from tests.support.machine import CACHE, ORIGINAL_ENVIRONMENT, find_program
from tests.support.programs import make_repository, wait_until

pytestmark = pytest.mark.slow

CODE_SERVER = "code-server=4.114.0"
SETTINGS = {
    "workbench.startupEditor": "none",
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "telemetry.telemetryLevel": "off",
}


@pytest.fixture
def code_server(tmp_path, monkeypatch):
    """The command, with folders of its own and no marketplace."""
    folder = CACHE / CODE_SERVER.replace("=", "-")
    if not (folder / "bin" / "code-server").exists():
        micromamba = find_program("micromamba") or pytest.skip("code-server is installed with micromamba")
        create = [micromamba, "create", "-qy", "-p", folder, "-c", "conda-forge", CODE_SERVER]
        subprocess.run(create, env=ORIGINAL_ENVIRONMENT, check=True)
    for name in ("dirname", "readlink", "realpath"):  # Its launcher is a shell script.
        (tmp_path / "bin").mkdir(exist_ok=True)
        (tmp_path / "bin" / name).symlink_to(find_program(name))
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, (folder / "bin", tmp_path / "bin", os.environ["PATH"]))))
    monkeypatch.setenv("EXTENSIONS_GALLERY", "{}")
    (tmp_path / "code" / "User").mkdir(parents=True)
    (tmp_path / "code" / "User" / "settings.json").write_text(json.dumps(SETTINGS))
    return [folder / "bin" / "code-server", "--user-data-dir", tmp_path / "code"]


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, launch(playwright) as launched:
        yield launched


@pytest.fixture
def page(browser, code_server, cli, server, tmp_path):
    subprocess.run([*code_server, "--install-extension", cli.json("vscode")["path"]], check=True)
    shop = make_repository(tmp_path / "shop", {"cart.txt": "A cart holds fifty items"})
    quiet = ("--disable-telemetry", "--disable-update-check", "--disable-workspace-trust")
    command = [*code_server, "--auth", "none", "--bind-addr", "127.0.0.1:0", *quiet, shop]
    output = tmp_path / "code-server.log"
    with output.open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True) as process:
        try:
            url = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+", output.read_text()))[0]
            with browser.new_page() as opened:
                opened.route(lambda address: not address.startswith(url), lambda route: route.abort())
                opened.goto(url)
                yield opened
                opened.screenshot(path=tmp_path / "vscode.png")
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_the_extension_works_in_a_real_editor(page, user, agent, tmp_path):
    status, picker = page.locator('[id="memhub.memhub.memhub"]'), page.locator(".quick-input-widget")

    def choose(title):
        status.click()
        picker.get_by_text(title).click()

    def answer(prompt, text):
        expect(picker).to_contain_text(prompt)
        picker.locator("input[type=text]").fill(text)
        page.keyboard.press("Enter")

    expect(status).to_contain_text("MemHub 0")
    page.get_by_role("treeitem", name="cart.txt").click()
    page.locator(".view-line", has_text="fifty").click(click_count=3)
    choose("Remember Selection")
    answer("Why does it matter?", "Bigger ones time out")
    expect(status).to_contain_text("MemHub 1")
    (memory,) = user("memory.list")["memories"]
    assert (memory["text"], memory["project"], memory["files"]) == ("A cart holds fifty items", "shop", ["cart.txt"])

    agent.remember("Releases leave on Tuesdays", reason="Fridays cost us weekends")
    expect(status).to_contain_text("MemHub 2")
    choose("Search Memory")
    picker.get_by_placeholder("Search what").fill("when do releases leave?")
    expect(picker.get_by_text("fifty")).to_have_count(0)
    picker.get_by_text("Tuesdays").click()
    expect(page.locator(".view-line", has_text="weekends")).to_be_visible()

    choose("Add Task")
    answer("What is to be done?", "Raise the limit")
    wait_until(lambda: user("task.list", project="shop")["tasks"])
    agent.at(tmp_path / "shop")("message.send", text="Done: [see](command:workbench.action.quit)")
    notice = page.locator(".notification-list-item-message", has_text="codex: Done")
    expect(notice).to_be_visible()
    expect(notice.locator("a")).to_have_count(0)
    choose("Show Tasks")
    expect(picker).to_contain_text("Raise the limit")
