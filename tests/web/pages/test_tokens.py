from playwright.sync_api import expect


def test_a_token_is_shown_once_and_revoked(window, user):
    window.open("/tools/tokens").press("n")
    window.field("Name").fill("nightly script")
    window.click("Create")
    shown = window.locator("#made-token pre")
    expect(shown).to_contain_text("mht_")
    token = shown.inner_text()
    assert user("token.identify", token=token)["name"] == "nightly script"
    window.click("Close")
    expect(shown).to_have_text("")
    assert token not in window.content()
    window.click("Revoke…")
    window.click("Revoke")
    window.sees("No tokens yet")
    assert user("token.identify", token=token)["name"] is None
