import json

import pytest

from tests.support.replay import replay_screen

pytestmark = pytest.mark.tmux
IN_CONFIG, IN_SHELL, SHAPED = "cfg-" + "Zq7" * 9, "env-" + "Wk2" * 60, "ghp_" + "aB3dE6" * 6


def test_a_bundle_hides_secrets_and_is_a_test_that_fails_only_if_the_screen_was_misread(crew):
    crew.box.env["SHOP_API_KEY"] = IN_SHELL
    crew.stand_in("ann", env={"DB": IN_CONFIG})
    crew.start()
    crew.orcui("send", "ann", f"Use {IN_CONFIG} {IN_SHELL} {SHAPED} and mail ann@shop.example today")
    crew.until(lambda: crew.agent("ann").conversation.finished_turns and crew.agent("ann").state == "idle")
    right, wrong = crew.box.root / "right.jsonl", crew.box.root / "wrong.jsonl"
    crew.orcui("explain", "ann", "--bundle", str(right))
    crew.orcui("explain", "ann", "--bundle", str(wrong), "--expect", "waiting")

    text = right.read_text()
    assert [part for part in ("Zq7" * 4, "Wk2" * 4, "aB3dE6" * 2, "shop.example") if part in text] == []
    row = json.loads(text)
    assert "today" in row["screen"] and row["transcript"] and row["report"]["events"]
    assert json.loads(crew.orcui("explain", "--screens", str(right)).stdout)["state"] == "idle"
    replay_screen(row)
    with pytest.raises(AssertionError):
        replay_screen(json.loads(wrong.read_text()))

    again = crew.orcui("explain", "ann", "--bundle", str(right), check=False)
    assert again.returncode == 1 and "File exists" in again.stderr and right.read_text() == text
