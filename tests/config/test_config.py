import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from orcui.config.loader import load_config
from orcui.config.roles import read_role
from orcui.config.roster import save_roster
from orcui.config.schema import every_key
from orcui.host.paths import Paths
from orcui.model.bounds import CONFIG_BYTES
from orcui.model.errors import UsageError
from orcui.model.settings import AgentSpec, Config, Deadlines


@pytest.fixture
def paths(tmp_path):
    (tmp_path / "shop").mkdir()
    return Paths(tmp_path / "shop", tmp_path / "state", tmp_path / "config" / "roster.toml")


def load(paths, text):
    paths.config.write_bytes(text.encode())
    return load_config(paths)


def refusal(paths, text):
    with pytest.raises(UsageError) as caught:
        load(paths, text)
    assert len(str(caught.value).splitlines()) <= 2
    return str(caught.value)


def test_no_file_gives_the_defaults(paths):
    assert load_config(paths) == Config()


def test_values_and_durations_are_read_also_as_windows_saves_them(paths):
    text = """\ufeffcheck = "pytest -q # don't"
[strikes]
profile = "research"
first = "1m30s"
[reset]
after = 0
[agents.api]
kind = "loop"
pause = "2 minutes"
env = { MODE = "5m" }
command = "run 'a b'"
"""
    config = load(paths, text.replace("\n", "\r\n"))
    assert config.exists
    assert config.settings.strikes.deadlines == Deadlines(90, 1200, 1800, 300)
    assert config.settings.reset.after == 0
    assert config.settings.agents == {"api": AgentSpec("loop", pause=120, env={"MODE": "5m"}, command="run 'a b'")}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("check = “pytest”", "not valid TOML.*line 1"),
        ("chek = 'x'", "chek is not a known key. Did you mean check"),
        ("[agent.a]", "Did you mean agents"),
        ("[agents.a]\nrole-context = 'x'", "agents.a.role-context .* role_context"),
        ("[agents.a]\nplan = 'x'", "agents.a.plan .* above the first"),
        ("first = '1m'", r"belongs under \[strikes\]"),
        ("[tmux]\nzzz = 1", "Use one of: socket"),
        ("check = ['a']", "check is a list. Write text in quotes"),
        ("[[agents]]", "agents is a list. Write a table"),
        ("agents.a.worktree = 'true'", "worktree is text. Write true or false"),
        ("agents.a.args = '--x'", "args is text. Write a list"),
        ("agents.a.args = [1]", "args holds an item that is not text"),
        ("agents.a.kind = 'Claude'", "kind cannot be 'Claude'. Did you mean claude"),
        ("agents.a.kind = 'generic'", "agents.a.command is missing"),
        ("checks.parallel = 0", "checks.parallel cannot be 0.*at least 1"),
        ("checks.parallel = 1.5", "whole number"),
        ("checks.parallel = true", "whole number"),
        ("checks.timeout = '0s'", "checks.timeout cannot be zero"),
        ("budget.weekly_percent = nan", "at most 100"),
        ("strikes.first = 180", 'strikes.first is a number. Write a duration in quotes, such as "90s"'),
        ("strikes.first = 'soon'", "strikes.first .*'soon' is not a duration"),
        ("strikes.first = '7m'", r"strikes.first \(7m\) must come before strikes.second \(6m\)"),
        ("strikes.replace = '6m'", "must come before strikes.replace"),
        ("agents.a.role = 'pm'\nagents.b.role = 'pm'", "agents.b.role makes a second PM in team main, beside a"),
        ("agents.a.role = 'PM'", "lower case"),
        ('[agents."a b\\n"]', 'agents."a b" is not a valid name'),
        ("[agents.human]", "cannot be named human"),
        ("agents.a.team = '../x'", "agents.a.team is not a valid name"),
        ("agents.a.team = 'rule'", "agents.a.team cannot be named rule"),
        ("agents.a.patterns.idle = '('", "agents.a.patterns.idle is not a regular expression"),
        ("agents.a.command = 'run \"x'", "agents.a.command has an unclosed quote"),
        ("ladder.reviewer = 'run \"x'", "ladder.reviewer has an unclosed quote"),
        ("check = 'pytest -k \"x'", "check has an unclosed quote"),
        ("check = 'pytest\xa0-q'", "check holds a no-break space"),
        ("check = ' '", "check is empty"),
        ("notify.command = []", "notify.command is empty"),
        ('plan = "a\\u0000"', "plan holds a NUL"),
        ("agents.a.dir = 'x/../../y'", "agents.a.dir leaves the checkout"),
        ("agents.a.dir = '/srv'", "leaves the checkout"),
        pytest.param("#" * (CONFIG_BYTES + 1), "larger than", id="large"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
    ],
)
def test_a_bad_file_is_refused_with_the_file_the_key_and_the_remedy(paths, text, said):
    message = refusal(paths, text)
    assert message.startswith(str(paths.config))
    assert re.search(said, message)


@pytest.mark.parametrize(
    "line",
    [
        "env = 'K=7391'",
        "env = ['K=7391']",
        "env.K = 7391",
        "env.K = 7391x",
        "env.'K=7391' = ''",
        'env.K = "7391\\u0000"',
    ],
)
def test_an_env_value_is_never_echoed(paths, line):
    assert "7391" not in refusal(paths, f"[agents.a]\n{line}").removeprefix(str(paths.config))


def test_a_dir_may_not_leave_through_a_link(paths):
    (paths.root / "out").symlink_to(paths.root.parent)
    assert "leaves the checkout" in refusal(paths, "agents.a.dir = 'out'")


def test_each_team_may_have_its_own_pm(paths):
    config = load(paths, "agents.a.role = 'pm'\nagents.b = { role = 'pm', team = 'web' }")
    assert [spec.team for spec in config.settings.agents.values()] == ["main", "web"]


def test_an_agent_named_pm_stays_a_worker_and_the_user_is_told(paths):
    config = load(paths, "[agents.pm]")
    assert config.settings.agents["pm"].role == "worker"
    assert 'role = "pm"' in config.warnings[0]


def test_warnings_name_each_missing_role_file_and_the_plan(paths):
    (paths.root / "b.md").touch()
    config = load(paths, "plan = 'plan.md'\n" + "".join(f"agents.{n}.role_context = '{n}.md'\n" for n in "abc"))
    assert [re.search(r"\w+\.md", warning)[0] for warning in config.warnings] == ["a.md", "c.md", "plan.md"]


def test_prompt_overrides_are_read_by_name(paths):
    folder = paths.root / ".orcui/prompts"
    (folder / "roles").mkdir(parents=True)
    (folder / "task.md").write_bytes(b"\xef\xbb\xbfDo\r\nit")
    (folder / "roles/infra.md").write_text("Careful")
    (folder / ".#task.md").symlink_to("an editor's lock")
    assert load_config(paths).prompts == {"task": "Do\nit", "roles/infra": "Careful"}


def test_the_roster_overrides_key_by_key_and_adds_agents(paths):
    save_roster(paths, "a", {"permanent": False})
    save_roster(paths, "b", {"kind": "codex", "args": ["-m", 'x"y']})
    save_roster(paths, "b", {"role": "infra"})
    assert load(paths, "agents.a.role = 'backend'").settings.agents == {
        "a": AgentSpec(role="backend", permanent=False),
        "b": AgentSpec(kind="codex", role="infra", args=["-m", 'x"y']),
    }
    assert paths.roster.stat().st_mode & 0o777 == 0o600


def test_an_override_lapses_with_the_agent_that_it_overrode(paths):
    save_roster(paths, "gone", {"permanent": False})
    assert load(paths, "").settings.agents == {}


def test_a_fault_in_the_roster_names_the_roster(paths):
    save_roster(paths, "b", {"kind": "claude", "role": "pm"})
    assert refusal(paths, "agents.a.role = 'pm'").startswith(f"{paths.roster}: agents.b.role")


def test_saves_from_many_threads_all_survive(paths):
    names = [f"w{number}" for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: save_roster(paths, name, {"kind": "claude"}), names))
    assert set(load_config(paths).settings.agents) == set(names)


@pytest.mark.parametrize("text", ["[agents.a", "agents = 3"])
def test_a_damaged_roster_is_never_overwritten(paths, text):
    paths.roster.parent.mkdir()
    paths.roster.write_text(text)
    with pytest.raises(UsageError, match=r"roster\.toml"):
        save_roster(paths, "b", {"kind": "claude"})
    assert paths.roster.read_text() == text


SCALARS = st.one_of(st.booleans(), st.integers(), st.floats(), st.text(max_size=9), st.dates(), st.just("3m"))
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.text(max_size=3), SCALARS, max_size=2)


@settings(deadline=None, max_examples=150)
@given(st.sampled_from(list(every_key())), VALUES)
def test_any_value_under_any_key_loads_or_is_refused_by_name(tmp_path_factory, key, value):
    root = tmp_path_factory.getbasetemp()
    for part in reversed(key):
        value = {part: value}
    try:
        assert load(Paths(root, root, root / "roster.toml"), tomli_w.dumps(value)).exists
    except UsageError as error:
        assert f": {key[0]}" in str(error)
        assert "\n" not in str(error)


def test_a_saved_worker_follows_the_agent_that_it_is_like_until_that_goes(paths):
    save_roster(paths, "db", {"kind": "codex", "like": "ann"})
    save_roster(paths, "bot", {"kind": "generic", "like": "cy"})
    config = load(
        paths, "agents.ann = {kind = 'codex', env = {KEY = 'new'}}\nagents.cy = {kind = 'generic', command = 'x'}"
    )
    agents = config.settings.agents
    assert (agents["db"].env, agents["bot"].command, config.warnings) == ({"KEY": "new"}, "x", [])

    config = load(paths, "agents.ann = {env = {KEY = 'of another CLI'}}")
    assert (list(config.settings.agents), config.settings.agents["db"].env) == (["ann", "db"], {})
    assert (config.unmatched, [str(paths.roster) in each for each in config.warnings]) == (["db"], [True, True])


def test_a_role_file_that_cannot_be_read_is_named_and_other_line_endings_are_no_change(paths):
    os.mkfifo(paths.root / "pipe.md")
    (paths.root / "old.md").write_bytes(b"caf\xe9")
    faults = [read_role(paths.root, name).fault for name in ("pipe.md", "old.md", "a\0b")]
    assert all(cause in fault for cause, fault in zip(("not a file", "not UTF-8", "missing"), faults, strict=True))
    (paths.root / "unix.md").write_bytes(b"One\ntwo")
    (paths.root / "dos.md").write_bytes(b"\xef\xbb\xbfOne\r\ntwo\r\n")
    assert read_role(paths.root, "unix.md").mark == read_role(paths.root, "dos.md").mark
