import random
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhub.core.logs import log, log_path
from memhub.core.redaction import MASK, find_secrets, mask_secrets
from memhub.transfer.records import validate
from tests.support.masking import fill, templates

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zA2"
HEX = "9f8e7d6c5b4a3928" + "1706f5e4d3c2b1a0"
KEY_BLOCK = "-----BEGIN RSA PRIVATE " + f"KEY-----\n{RANDOM}\n{RANDOM}"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(
            ("the key is {}, keep it", prefix + RANDOM)
            for prefix in ("sk-", "sk-ant-api03-", "ghp_", "glpat-", "xoxb-")
        ),
        *(("用{}登录", prefix + RANDOM) for prefix in ("github_pat_", "AIza", "npm_", "hf_", "sk_live_")),
        ("id {} in the console", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("cookie {} here", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("{}\nis the key", KEY_BLOCK + "\n-----END RSA PRIVATE KEY-----"),
        ("{}\nand so on", KEY_BLOCK),
        ("postgres://app:{}@db.internal/shop", "p@ss-w0rd"),
        ("redis://:{}@cache:6379", "opensesame"),
        ("curl -H 'Authorization: Bearer {}'", RANDOM),
        ("https://hooks.slack.com/services/{}", f"T000/B000/{RANDOM}"),
        ("DB_PASSWORD={} in .env", "swordfish"),
        ("password: {}", "swordfish"),
        ('{{"password": "{}"}}', "correct horse battery"),
        ("the password is {}.", "hunter2"),
        ("The password for the staging db is {} now", "Tr0ub4dor&3"),
        ("mysql --password {} -h db", "s3cretpw"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
        ("api_key = '{}'", "9f8e7d6c5b4a"),
        ("https://x.test/?access_token={}", RANDOM),
        ("the API key is {}", RANDOM),
        ("数据库密码是{}，别外传", "Abc12345"),
        *(("use {} there", prefix + RANDOM) for prefix in ("hvs.", "dckr_pat_", "tskey-auth-", "sbp_")),
        *(
            (template, "Xk29fj!q0z")
            for template in (
                "Connect with mysql -u root -p{} shop",
                "curl -s -u admin:{} https://ci.example.com",
                "sshpass -p '{}' ssh build",
                "redis-cli -h cache -a {}",
                "Staging login is admin / {}",
                "Server=db;User Id=sa;Pwd={};Database=shop",
                "user: bob, pass: {}",
                "**Password:** {}",
                "password: “{}”",
                "password:\n  {}",
                "<password>{}</password>",
                "the password is now {}",
                "I changed the password to {}",
            )
        ),
        *(
            (template, HEX)
            for template in (
                "ENCRYPTION_KEY={}",
                "The Datadog key is {}.",
                "**API key**: `{}`",
                "The API key for the staging Mailgun account is {}",
                "https://{}@o1.ingest.example.com/12",
                "https://x.test/c?sv=2020&sig={}&se=1",
                "Cookie: session_id={}",
            )
        ),
        ("DB_PASSWORD={}", "Pässw0rd,123"),
        ("postgres://app:{}@db/shop", "pa/ss123"),
        ("the password is {}", "summer-2024"),
        ("client_secret: {}", "my-very-long-signing-value"),
    ],
)
def test_a_credential_is_masked_and_its_sentence_kept(template, secret):
    assert mask_secrets(template.format(secret)) == (template.format("[masked]"), 1)


@pytest.mark.parametrize(
    "text",
    [
        "The password is rotated monthly.",
        "Passwords are hashed with argon2id; the password is sha256-hashed first.",
        "password: at least 12 characters",
        "The token is stored in Vault, and token: expires after 30min",
        "API_KEY=$OPENAI_API_KEY or api_key = os.environ['KEY'] or password=${DB_PASSWORD}",
        "secret: /run/secrets/db and token = settings.github_token",
        "def login(password: str, token: str | None)",
        "max_tokens=4096 and token: RS256",
        "Send a Bearer authentication-header.",
        "commit 751bff37182d3f1213fa05d7196b954e230abad9 fixed task-management-dashboard-redesign",
        "Use sk-learn-compatible-estimators-only",
        "http://localhost:8080/users/me@example.com and ssh://git@host/repo",
        "postgres://app:${PASSWORD}@db/shop",
        "Minimum password is 12-64 characters, and the password is 2FA-protected",
        "The design token: color-primary-500 is the brand blue",
        "Mount the secret shop-tls-cert-2024; the k8s secret: shop-db-credentials-prod",
        "The private key is id_ed25519_deploy",
        r"private_key=C:\Users\ann\keys\deploy.pem",
        "secret: arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db",
        "Call connect(password=db_password), and see password JIRA-1234",
        "Send the password to auth0",
        "Second pass: cleanup",
        "mysql is slow, so use find -print",
        f"The cache key is {HEX}, and the token bug's fix commit is {HEX}",
        f"The public key is {RANDOM}",
    ],
)
def test_talk_about_credentials_is_left_alone(text):
    assert mask_secrets(text) == (text, 0)


def test_each_listed_secret_is_found_and_nothing_around_it():
    cases = [fill(template) for template in templates("secrets.txt")]
    assert [mask_secrets(text)[0] for text, spans in cases if find_secrets(text) != spans] == []


def test_no_listed_ordinary_text_is_changed():
    texts = [fill(template, seed)[0] for template in templates("ordinary.txt") for seed in range(3)]
    assert [text for text in texts if find_secrets(text)] == []


@pytest.mark.parametrize("body", ["<any20>", "<any32>", "<url43>", "<base60>", "<hex32>", "<lownum40>", "<upper32>"])
def test_nearly_every_key_of_an_unknown_vendor_is_found(body):
    """A random run can happen to read like words."""
    cases = [fill(f"Deploy with ⟦zq_live_{body}⟧ from now on.", seed) for seed in range(300)]
    assert sum(find_secrets(text) == spans for text, spans in cases) >= 291


@pytest.mark.parametrize("name", ["", "key", "name", "remote", "branch", "project_key"])
@pytest.mark.parametrize(
    "form", ["{}", "github.com/acme/{}", "git@github.com:acme/{}.git", "https://a.test/{}.git", "/srv/{}", "feature/{}"]
)
def test_a_project_is_never_taken_for_a_key(form, name):
    for project in ("sk-2024-marketing-landing-page", "sk-77-Fix-OAuth2-Redirect-Loop", "hf_speech_models_2031_eval"):
        assert find_secrets(form.format(project), name) == []


def test_a_long_value_is_masked_to_its_end():
    text, spans = fill("SERVICE_CREDENTIALS=⟦<base3000>==⟧ is set")
    assert find_secrets(text) == spans


def test_a_certificate_is_left_alone():
    text, _ = fill("-----BEGIN CERTIFICATE-----⏎" + "<base64>⏎" * 5 + "<base38>==⏎-----END CERTIFICATE-----")
    assert find_secrets(text) == []


def test_masked_text_has_nothing_left_to_mask():
    """Pieces of the cases are run together, so that one secret's mask changes what stands around the next."""
    chance = random.Random(0)
    texts = [fill(template)[0] for template in templates("secrets.txt") + templates("ordinary.txt")]
    for _ in range(1500):
        pieces = [text[chance.randrange(8) :][: chance.randrange(8, 90)] for text in chance.sample(texts, 4)]
        text, name = chance.choice(["", " ", "\n", ", "]).join(pieces), chance.choice(["", "", "", "password", "token"])
        spans, (masked, count) = find_secrets(text, name), mask_secrets(text, name)
        edges = [edge for span in spans for edge in span]
        assert all(0 <= first < second <= len(text) for first, second in pairwise(edges)), text
        assert len(masked) == len(text) + sum(len(MASK) - (end - start) for start, end in spans) and count == len(spans)
        assert mask_secrets(masked, name) == (masked, 0), text


@pytest.mark.parametrize(
    "unit", ["pw:", "password ", "密码是a1", "token=a1b2c3 ", "password,a\n", "a:b@", " -pa1", "sk-", "aB3", "curl -u "]
)
def test_the_work_grows_in_step_with_hostile_text(unit):
    def calls(size):
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            find_secrets(unit * (size // len(unit)))
        finally:
            sys.setprofile(None)
        return len(events)

    calls(2000)  # The patterns are compiled on first use.
    assert calls(4000) < 2.5 * calls(2000)


@given(st.text(), st.sampled_from(" \n\"'=:(是"), st.text())
def test_a_token_is_masked_whatever_surrounds_it(before, separator, after):
    assert RANDOM not in mask_secrets(f"{before}{separator}ghp_{RANDOM}{after}")[0]


def test_no_secret_reaches_the_disk_and_the_caller_is_told(user, hub):
    secret = "ghp_" + RANDOM
    saved = user("memory.remember", text=f"CI uses {secret}", reason=secret, tags=[secret], provenance={"x": secret})
    user("memory.edit", id=saved["id"], text=f"CD uses {secret}")
    log(hub.home, f"failed with {secret}", ValueError(secret))
    assert (saved["text"], "Masked 4 secrets" in saved["notices"][0]) == ("CI uses [masked]", True)
    assert "[masked]" in log_path(hub.home).read_text()
    for path in filter(lambda path: path.is_file(), hub.home.root.rglob("*")):
        assert RANDOM.lower().encode() not in path.read_bytes().lower(), path


def test_a_value_is_masked_by_its_name_in_an_object(user):
    harmless = {"model": "gpt-5", "session_id": RANDOM, "token": "$GITHUB_TOKEN", "password policy": "rotate monthly"}
    secret = {"password": "hunter2", "DB_PASS": "letmein", "apiKey": HEX}
    id = user.remember("Staging is reset nightly", provenance=harmless | secret)
    assert user("memory.show", id=id)["provenance"] == harmless | dict.fromkeys(secret, "[masked]")
    assert validate.masked("memory", {"provenance": harmless | secret})["provenance"] == harmless | dict.fromkeys(
        secret, "[masked]"
    )
