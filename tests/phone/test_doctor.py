"""What `doctor` says of a real ntfy server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from orcui.cli.doctor.phone import phone
from orcui.cli.startup import launches_of
from orcui.config.loader import load_config
from orcui.host.paths import locate
from orcui.model.errors import UsageError
from orcui.phone.topic import Topic
from tests.support.ntfy import TOKEN, Ntfy

BUTTONS = "shop-replies:write-only"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("everyone", "token", "level", "words"),
    [
        ([BUTTONS], TOKEN, "ok", "buttons and written answers"),
        ([], TOKEN, "warning", "ntfy access everyone shop-replies write-only"),
        ([BUTTONS, "shop:read-only"], TOKEN, "warning", "only notifies, as anyone may read"),
        ([BUTTONS, "shop:write-only"], TOKEN, "warning", "only notifies, as anyone may write"),
        ([BUTTONS], "", "fault", "ORCUI_NTFY_TOKEN is not set"),
        ([BUTTONS], TOKEN[:-1] + "1", "fault", "ORCUI_NTFY_TOKEN may not read"),
        ([BUTTONS], "tk_two\nlines", "fault", "holds a space"),
    ],
)
def test_it_says_which_replies_are_taken_and_publishes_nothing(inside, monkeypatch, everyone, token, level, words):
    monkeypatch.setenv("ORCUI_NTFY_TOKEN", token)
    with Ntfy(inside, everyone) as ntfy:
        (found,) = phone("shop", ntfy.url, test=False)
        assert found.level == level and words in f"{found.text} {found.remedy}"
        assert ntfy.history() == []


@pytest.mark.slow
def test_it_sends_a_test_when_asked_and_names_a_server_that_is_down(sandbox):
    def findings():
        found = json.loads(sandbox.orcui("doctor", "--test-phone", "--json", check=False).stdout)["findings"]
        return [(each["level"], each["text"]) for each in found if each["topic"] == "phone"]

    with Ntfy(sandbox) as ntfy:
        (sandbox.project / "orcui.toml").write_text(f'[phone]\nurl = "{ntfy.url}"\n')
        assert [level for level, _ in findings()] == ["ok", "ok"]
        assert [each["title"] for each in ntfy.shown()] == ["orcui: shop: test"]
    assert findings() == [("fault", "The ntfy server cannot be reached (Connection refused).")]


@pytest.mark.slow
def test_one_stray_refusal_is_not_taken_for_a_fault(inside, monkeypatch):
    monkeypatch.setenv("ORCUI_NTFY_TOKEN", TOKEN)
    strays, truth = [False], Topic._anyone_may_write
    monkeypatch.setattr(Topic, "_anyone_may_write", lambda *args: truth(*args) and (not strays or strays.pop()))
    with Ntfy(inside) as ntfy:
        assert [each.level for each in phone("shop", ntfy.url, test=False)] == ["ok"] and not strays


def test_a_redirect_is_not_followed(inside):
    asked = []

    class Moved(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Moved) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        found = list(phone("shop", f"http://127.0.0.1:{server.server_port}/shop", test=True))
        server.shutdown()
    assert asked == ["/shop/auth"]
    assert [each.text for each in found] == ["The ntfy server answers with status 302."]


def configured(inside, url):
    (inside.project / "orcui.toml").write_text(f'[phone]\nurl = "{url}"\n')
    return load_config(locate(None))


@pytest.mark.parametrize(
    "url",
    [
        "",
        "shop",
        "https://a.invalid:99999/shop",
        "https://a.invalid",
        "file:///shop",
        "https://me:pw@a.invalid/shop",
        "https://a.invalid/s?auth=pw",
    ],
)
def test_an_address_that_is_no_topic_is_refused_and_not_quoted(inside, url):
    with pytest.raises(UsageError, match=r"phone\.url is not the address") as refusal:
        configured(inside, url)
    assert "pw" not in str(refusal.value).partition("phone.url")[2]


def test_the_question_at_the_start_lists_the_address_and_comes_again_for_another(inside):
    lines, digest = launches_of(configured(inside, "https://a.invalid/shop"))
    assert lines[0].startswith("https://a.invalid/shop")
    assert launches_of(configured(inside, "https://b.invalid/shop"))[1] != digest
