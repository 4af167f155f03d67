"""Settings, and the window in Chinese."""

from playwright.sync_api import expect

from tests.support.search_model import add_model


def test_the_theme_follows_the_system_until_one_is_chosen(window):
    root = window.open("/settings").locator("html")
    expect(root).to_have_css("color-scheme", "light")
    window.emulate_media(color_scheme="dark")
    expect(root).to_have_css("color-scheme", "dark")
    window.field("Light").click()
    expect(root).to_have_css("color-scheme", "light")


def test_the_profile_and_budget_are_saved_or_refused_in_place(window, user):
    window.open("/settings").field("Your profile").fill("I write Rust")
    window.click("Save")
    window.toast("Saved")
    expect(window.field("Your profile")).to_have_value("I write Rust")
    window.field("Budget").fill("5")
    window.press("Tab")
    window.sees("from 1000 to 8500", ".field.number")
    window.field("Budget").fill("")
    window.press("Tab")
    window.sees("Fill this in first.")
    window.field("Budget").fill("2000")
    window.press("Tab")
    window.lacks("from 1000 to 8500")
    window.wait_for_idle()
    briefing = user("briefing.show")
    assert briefing["budget"] == 2000 and "I write Rust" in briefing["text"]


def test_a_model_that_cannot_be_installed_says_why(window, tmp_path):
    window.open("/settings").sees("Not installed", "#model")
    window.click("Use another…")
    window.field("Hugging Face name or folder").fill(str(tmp_path))
    window.click("Install")
    window.sees("has no model.onnx", "#model")


def test_a_model_from_a_folder_is_installed_indexes_and_finds_by_meaning(window, user, tmp_path):
    user.remember("Automobiles are parked behind the warehouse")
    window.open("/memories?q=car").click("keywords only")
    window.click("Use another…")
    window.field("Hugging Face name or folder").fill(str(add_model(tmp_path / "elsewhere")))
    window.click("Install")
    window.sees("1 memory is indexed", "#model")
    window.open("/memories?q=where+do+we+leave+the+car").sees("Automobiles", ".rows")
    window.lacks("keywords only")
    folder = user("model.status")["folder"]
    window.open("/settings").click("Switch off")
    window.sees("The search model is off")
    window.click("Switch on")
    window.sees("Recall uses meaning and keywords")
    assert user("model.status")["folder"] == folder


def test_pages_scripts_and_errors_all_speak_chinese(window, user):
    user.remember("Keep me")
    window.open("/settings").field("简体中文").click()
    expect(window.locator("h1")).to_have_text("设置")
    expect(window.locator("html")).to_have_attribute("lang", "zh-Hans")
    window.press("g", "m", "a")
    window.toast("撤销")
    window.press("n")
    window.locator("[name=text]").fill("你好")
    window.locator("#new-memory [name=tags]").fill("x" * 70)
    window.click("保存")
    window.sees("太长", "#new-memory")


def test_the_language_follows_the_browser_until_one_is_chosen(window):
    assert "主页" in window.request.get(window.server.url(), headers={"Accept-Language": "fr, zh-CN;q=0.8"}).text()
