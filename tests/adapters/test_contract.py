"""What the engine relies on in every adapter."""

import json
from datetime import UTC, datetime
from functools import cache

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orcui.adapters import KINDS, adapter_for
from orcui.adapters.base import Plan, Running
from orcui.model.observation import Reading, Screen
from orcui.model.settings import AgentSpec, Patterns
from tests.support.sandbox import REPO

NOW = datetime(2026, 12, 25, 10, tzinfo=UTC)
PATTERNS = Patterns(idle=r"^cli>\s*$", busy="Working", waiting=r"\[y/n\]")
SPECS = {kind: AgentSpec(kind=kind) for kind in KINDS} | {
    "generic": AgentSpec(kind="generic", command="cli", patterns=PATTERNS)
}
MESSAGE = "[orcui m12] !rm -x; #(id) $HOME `x`\n/clear\n\n\tsee @a.png é🙂\n" + "word " * 400 + "\\"
# For the kinds that have no recordings.
DRAWN = {
    "loop": ["› [orcui m1] Go\n● Done.\n■ loop idle\n", "› [orcui m1] Go\n■ loop limited (passing): try again in 2m"],
    "generic": ["cli> [orcui m1] Go\nWorking\nRun it? [y/n] y\nDone.\ncli>"],
}

every_kind = pytest.mark.parametrize("kind", KINDS)
typed_kinds = pytest.mark.parametrize(
    "kind", [kind for kind in KINDS if not adapter_for(kind).takes_posts(SPECS[kind])]
)
recorded_kinds = pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in DRAWN])


@cache
def samples(kind):
    paths = sorted((REPO / "tests/samples/screens").glob(f"{kind}*.jsonl"))
    rows = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    return [(row, msgspec.convert(row, Screen)) for row in rows]


@cache
def screens(kind):
    drawn = [Screen(text, cursor_x=5, cursor_y=text.count("\n")) for text in DRAWN.get(kind, ())]
    return drawn or [screen for _, screen in samples(kind)]


def read(kind, screen):
    return adapter_for(kind).read_screen(screen, NOW, SPECS[kind])


def launch(kind, box):
    home = box.root / "state" / "w1"
    plan = Plan(
        "w1", SPECS[kind], "Be thorough.", box.project, home, home.parent, box.root / "a", box.root / "o", box.env
    )
    return plan, adapter_for(kind).launch(plan)


@every_kind
def test_a_launch_writes_nothing_and_names_only_files_in_its_home(kind, inside):
    before = set(inside.root.rglob("*"))
    plan, launched = launch(kind, inside)
    assert set(inside.root.rglob("*")) == before
    assert all(path.is_relative_to(plan.home) for path in launched.files)
    assert all(isinstance(word, str) for word in (*launched.argv, *launched.env.values(), *launched.files.values()))
    carried = "".join([*launched.argv, *launched.env.values(), *launched.files.values()])
    assert (plan.role in carried) == adapter_for(kind).traits.takes_role


@every_kind
def test_a_launch_is_recognised_by_its_own_kind_alone_and_so_is_its_restart(kind, inside):
    argv = launch(kind, inside)[1].argv
    for command in (argv, adapter_for(kind).restart_command(argv)):
        assert [other for other in KINDS if adapter_for(other).recognises(command, SPECS[other])] == [kind]


@every_kind
def test_other_programs_are_not_recognised(kind):
    others = [[], [""], ["-bash"], ["sh"], ["node"], ["python3", "-m"], ["vim", kind], ["less", f"/tmp/{kind}"]]
    others += [["sh", "-c", kind], ["node", "server.js", kind], [kind, "--version"]]
    assert not [
        argv for argv in others for spec in (SPECS[kind], AgentSpec()) if adapter_for(kind).recognises(argv, spec)
    ]


@every_kind
def test_its_traits_match_what_it_offers(kind):
    adapter = adapter_for(kind)
    assert adapter.kind == kind
    assert adapter.traits.compacts == (adapter.compact_command is not None)
    assert not {"Enter", "C-m", "C-d"} & {*adapter.interrupt_keys, *adapter.clear_keys(MESSAGE)}
    assert not {"C-c", "Escape"} & {*adapter.clear_keys(MESSAGE)}


@every_kind
def test_missing_files_and_strange_rows_mean_nothing(kind, inside):
    adapter = adapter_for(kind)
    session = adapter.session(
        Running(2**22 + 1, 0, [kind], inside.project, inside.env, inside.root / "no", SPECS[kind])
    )
    assert (session.status, session.cost_usd) == (None, None)
    assert adapter.read_transcript([{}, {"type": "new-in-the-next-version"}], {}) == []


@every_kind
def test_a_message_is_posted_once_or_not_at_all(kind, tmp_path):
    adapter, spec = adapter_for(kind), SPECS[kind]
    assert [adapter.post(spec, tmp_path, "m12", MESSAGE) for _ in "12"] == [adapter.takes_posts(spec)] * 2
    assert sum(path.read_text().count("[orcui m12]") for path in tmp_path.iterdir()) == adapter.takes_posts(spec)


@typed_kinds
def test_pastes_hold_every_word_and_end_in_a_space(kind):
    pasted = "".join(adapter_for(kind).pastes(MESSAGE))
    assert pasted.replace("\\@", "@").split() == MESSAGE.split()  # Gemini would attach a file
    assert pasted.startswith("[orcui m12] ") and pasted.endswith(" ")


@typed_kinds
def test_a_draft_is_ours_only_if_it_holds_nothing_else(kind):
    text = "[orcui m12] Read cart.py again."
    drafts = [text, text.replace(" again", "\nagain"), "", f"mine {text}", f"{text} mine", "Read", "a", "[orcui m13] R"]
    assert [draft for draft in drafts if adapter_for(kind).owns(draft, text)] == drafts[:2]


@recorded_kinds
def test_recorded_screens_are_read_right_and_never_wrongly_safe(kind):
    wrong = []
    for row, screen in samples(kind):
        reading, expect = read(kind, screen), row["expect"]
        if (reading.state, bool(reading.draft)) != (expect["state"], expect["draft"]):
            wrong.append(row["id"])
        closed = expect["draft"] or expect["state"] in ("starting", "waiting", "exited", "unknown")
        closed = closed or (expect["state"] == "busy" and not adapter_for(kind).traits.queues)
        assert not (reading.accepts_text and (closed or expect.get("accepts_text") is False)), row["id"]
        assert reading.why, row["id"]
    assert len(samples(kind)) >= 40
    assert len(wrong) <= 0.03 * len(samples(kind)), wrong


@every_kind
@pytest.mark.parametrize("text", ["", "dev@box:~$ ", "Password: ", "Continue? [y/N] ", "a.py\n~\n~\n-- INSERT --"])
def test_what_is_not_its_screen_accepts_no_text(kind, text):
    last = text.split("\n")[-1]
    reading = read(kind, Screen(text, cursor_x=len(last), cursor_y=text.count("\n")))
    assert reading.state != "idle" and not reading.accepts_text


@recorded_kinds
def test_its_screen_accepts_no_text_once_a_shell_holds_the_pane(kind):
    left = {read(kind, msgspec.structs.replace(screen, command="bash")) for screen in screens(kind)}
    assert {(reading.state, reading.accepts_text) for reading in left} == {("exited", False)}


@st.composite
def damaged(draw, kind):
    """One of its own screens, with rows dropped, cut or replaced, as when it is half drawn or resized."""
    screen = screens(kind)[draw(st.integers(0, len(screens(kind)) - 1))]
    rows = screen.screen.split("\n")
    signs = st.text(" \t\x1b[0;m─┃│▣›❯>●•■·╭╰⎿1.a界", max_size=12)
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(rows)))
        stop = start + draw(st.integers(0, len(rows)))
        cut = [row[: draw(st.integers(0, 40))] for row in rows[start : start + 1]]
        rows[start:stop] = draw(st.just(cut) | st.lists(signs | st.text() | st.sampled_from(rows or [""]), max_size=3))
    facts = {
        name: draw(st.just(getattr(screen, name)) | st.integers(name in ("width", "height"), 210))
        for name in ("width", "height", "cursor_x", "cursor_y")
    }
    return msgspec.structs.replace(screen, screen="\n".join(rows), cursor_visible=draw(st.booleans()), **facts)


@every_kind
@pytest.mark.parametrize("examples", [15, pytest.param(300, marks=pytest.mark.slow)])
def test_no_screen_makes_a_reader_raise(kind, examples):
    @settings(max_examples=examples, deadline=None, derandomize=True, database=None)
    @given(damaged(kind))
    def check(screen):
        reading = read(kind, screen)
        assert msgspec.convert(msgspec.to_builtins(reading), Reading) == reading
        assert not (reading.accepts_text and (reading.draft or reading.state in ("waiting", "exited", "unknown")))

    check()
