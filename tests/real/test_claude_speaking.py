"""Messages reach the real Claude Code whole and once, and never through a draft or a dialog."""

import threading

import pytest

from tests.support.anthropic_api import bash

pytestmark = pytest.mark.real
renderers = pytest.mark.parametrize("settings", [{}, {"tui": "default"}], ids=["fullscreen", "classic"])

LONG = "\n".join(f"{number}: a; b #(touch ran) -x `id` $HOME 日本語 🙂 {'word ' * 20}end;" for number in range(140))
# What is sent, and what the model gets if that differs.
AWKWARD = {
    f"{LONG}\nThat is all.": None,
    "!touch ran": None,
    "/clear\n!touch ran\nexit": None,
    "see @notes.txt and C:\\": None,
    "a\tb \x1b[31mred\x1b[0m \x1b[201~\x03end;": "a    b red end;",
}


def bodies(texts):
    """Whatever is not one of orcui's messages, such as a paste's wrapper, stays in."""
    return [text.partition("] ")[2] if text.startswith("[orcui m") else text for text in texts]


def until_answerable(claudes, words):
    def offered():
        seen = claudes.agent("w1").seen
        return words in seen.question and seen.choices and not seen.held_back

    claudes.until(offered, f"the dialog about {words!r} offers its choices")


@renderers
def test_awkward_text_arrives_as_the_users_words_once_whether_idle_or_busy(claudes, settings):
    claudes.hire({"w1": {}}, settings=settings)
    (claudes.box.project / "notes.txt").write_text("PLUM")
    claudes.start()
    expected = [arrives or sent for sent, arrives in AWKWARD.items()]
    assert len(LONG.encode()) > 20_000

    for text in AWKWARD:
        assert claudes.orcui("send", "w1", "-", stdin=text).stdout.startswith("delivered")
        claudes.until_rest("w1")
    assert bodies(claudes.api.heard("w1")) == expected

    finish = claudes.stall("w1")
    claudes.orcui("send", "w1", "Take your time.")
    claudes.until_state("w1", "busy")
    for text in AWKWARD:
        assert claudes.orcui("send", "w1", "-", stdin=text).stdout.startswith("queued")
    finish.set()
    claudes.until_rest("w1")

    assert bodies(claudes.api.heard("w1")) == [*expected, "Take your time.", *expected]
    assert len(claudes.events("delivered")) == 2 * len(AWKWARD) + 1
    assert not claudes.events("human")
    assert not (claudes.box.project / "ran").exists()


@renderers
def test_a_draft_and_a_permission_dialog_hold_a_message_until_the_human_settles_them(claudes, settings):
    claudes.hire({"w1": {}}, settings=settings)
    claudes.start()
    api, pane, project = claudes.api, claudes.agent("w1").pane, claudes.box.project

    claudes.type(pane, "half a thou")
    claudes.until(lambda: claudes.agent("w1").seen.draft == "half a thou", "the draft is seen")
    assert claudes.orcui("send", "w1", "First.").stdout.startswith("held: a draft")
    claudes.let_pass(2)
    assert not api.requests()
    claudes.type(pane, "ght")
    claudes.until(lambda: claudes.agent("w1").seen.draft == "half a thought", "the draft is intact")
    claudes.type(pane, "Enter")
    claudes.hears("w1", "First.")
    claudes.until_rest("w1")
    assert bodies(api.heard("w1")) == ["half a thought", "First."]

    api.script("w1", bash("touch allowed"), bash("touch refused"))
    claudes.orcui("send", "w1", "Make the files.")
    (item,) = claudes.until(lambda: claudes.status()["attention"], "the dialog needs the human")
    assert "touch allowed" in item["text"]
    assert claudes.orcui("send", "w1", "1").stdout.startswith("held: a dialog")
    claudes.let_pass(2)
    assert claudes.agent("w1").state == "waiting"
    assert not (project / "allowed").exists()

    claudes.orcui("answer", "w1", "1")
    until_answerable(claudes, "touch refused")
    # The held message may be typed just as this dialog comes, and then holds it back until it is taken out again.
    claudes.until(lambda: claudes.orcui("answer", "w1", "No", check=False).returncode == 0, "it is answered")
    claudes.until_rest("w1")
    assert (project / "allowed").exists()
    assert not (project / "refused").exists()
    assert api.requests("w1")[-1].text.count("[orcui m3] 1") == 1
    assert not claudes.status()["attention"]


@renderers
def test_our_own_text_is_taken_out_of_the_box_when_it_holds_a_dialog_back(claudes, settings):
    claudes.hire({"w1": {}}, settings=settings)
    claudes.start()
    api, pane, go_on = claudes.api, claudes.agent("w1").pane, threading.Event()
    api.script("w1", bash("touch allowed", "Making it.", stall=go_on))
    text = f"Make the file.\n\n{'Then rest. ' * 30}End."
    claudes.orcui("send", "w1", text)
    claudes.until_state("w1", "busy")

    # As a delivery leaves it, if the dialog opens between the paste and Enter.
    for piece in f"[orcui m1] {text}".splitlines(keepends=True):
        claudes.box.tmux("set-buffer", piece, ";", "paste-buffer", "-p", "-r", "-t", pane)
    claudes.until(lambda: claudes.agent("w1").seen.draft.endswith("End."), "the text is in the box")
    go_on.set()
    claudes.until(lambda: claudes.agent("w1").seen.held_back, "it holds the dialog back")

    assert claudes.orcui("send", "w1", "Next.").stdout.startswith("held")
    until_answerable(claudes, "touch allowed")
    assert not (claudes.box.project / "allowed").exists()
    claudes.orcui("answer", "w1", "1")
    claudes.until_rest("w1")
    assert (claudes.box.project / "allowed").exists()
    assert bodies(api.heard("w1")) == [text, "Next."]
