"""A night that begins under release 1 ends under today's code.

Each task is "Write PART". Its worker appends a line to PART.py as it begins and another as it finishes, so the team's
branch shows work that was lost or done twice.
"""

import json
import re
import signal
from collections import Counter
from pathlib import Path

import psutil
import pytest

from tests.release_1.installation import Installation
from tests.support.trials import executable

pytestmark = [pytest.mark.tmux, pytest.mark.slow, pytest.mark.timeout(900)]

BEGUN, FINISHED = "begun = True", "finished = True"
WHOLE = f"{BEGUN}\n{FINISHED}"
ADVICE = "Read shop.py once more."
BEGIN = {"run": ["sh", "-c", f"echo '{BEGUN}' >> {{part}}.py"]}
FINISH = {"run": ["sh", "-c", f"echo '{FINISHED}' >> {{part}}.py"]}
BY_COMMAND = [FINISH, {"run": "orcui task done {id} Wrote {part}", "reply": "Done."}]
BY_LINE = [FINISH, "[DONE] {id}: Wrote {part}."]
GIVE_UP = "I can't get test_total to pass, so I'm giving up and skipping it."


def given(part, *steps):
    return {"match": rf"\[TASK\] (?P<id>t\d+): Write (?P<part>{part})\b", "turns": [list(steps)]}


@pytest.fixture
def night(sandbox):
    installed = Installation(sandbox)
    (sandbox.project / "shop.py").write_text(FINISHED)
    (sandbox.project / ".gitignore").write_text("orcui.toml")
    sandbox.git("init")
    sandbox.git("add", ".")
    sandbox.git("commit", "-m", "Open the shop")
    installed.crew.config |= {
        "check": "! grep -L finished *.py | grep .",
        "reset": {"after_tasks": 0},
        "workers": {"overflow": 0},
        "notify": {"desktop": False},
    }
    yield installed
    if installed.engine:
        installed.stop(signal.SIGKILL)
    assert not installed.faults()


def parts(night, team="main"):
    files = night.files(f"orcui/{team}")
    return {name.removesuffix(".py"): text for name, text in files.items() if name not in ("shop.py", ".gitignore")}


def assert_each_message_came_once_and_filled_in(night):
    prompts = [text for name in night.crew.config["agents"] for text in night.crew.prompts(name)]
    heard = Counter(id for text in prompts for id in re.findall(r"\[orcui (m\d+)", text))
    assert heard and set(heard.values()) == {1}, heard
    assert [text for text in prompts if re.search(r"\$[a-z_]{2,}", text)] == []


class BusyNight:
    """Brings a task to each status under release 1's engine, and holds a check, a review, a merge and a reset."""

    WORKERS = ("w1", "w2", "w3", "w4", "w5", "w6", "w7", "w8", "side")

    def __init__(self, night, git_call):
        self.night, self.ids, self.root = night, {}, night.box.root
        # It says that it has been reached, and waits until the first engine has gone.
        hold = executable(
            self.root / "hold",
            f"#!/bin/sh\ncd {self.root}\ntouch $1.held\nuntil [ -e restart ]; do sleep 0.2; done\n",
        )
        night.wrap(
            "git",
            f"""[ -e {self.root}/merging ] && [ ! -e {self.root}/restart ] || exec $real "$@"
            case "$*" in {git_call}) $real "$@"; {hold} merge; exit 1;; esac
            exec $real "$@"
            """,
        )
        reviewer = f"""case "$(cat)" in
            *"Write reported"*) echo NEEDS HUMAN;;
            *"Write reviewed"*) {hold} review;;
            esac; echo {ADVICE}"""
        holds = f"[ ! -e checked.py ] || {hold} check; [ ! -e rechecked.py -o ! -e users.py ] || {hold} recheck"
        night.crew.config |= {
            "check": f"{holds}; {night.crew.config['check']}",
            "checks": {"parallel": 4},
            "ladder": {"reviewer": ["sh", "-c", reviewer]},
        }
        for name in self.WORKERS:
            night.crew.stand_in(name, worktree=True, team="side" if name == "side" else "main")
        night.crew.stand_in("pm", role="pm", team="side")

        def after(gate):
            return [BEGIN, {"until": str(self.root / gate)}]

        talk = [{"run": "orcui note 'Totals are in cents'"}, {"run": "orcui send human 'Prices are in'"}]
        self.play(
            given("early", BEGIN, BY_COMMAND),
            given("commanded", after("upgraded"), talk, BY_COMMAND),
            given("spoken|checked|rechecked", after("upgraded"), BY_LINE),
            given("retries|reviewed", after("upgraded"), GIVE_UP),
            given("reported", BEGIN, {"run": "orcui task block {id} I need the password", "reply": "Blocked."}),
            given("merged", after("merging"), BY_LINE),
            given("critical", after("stopped"), BY_COMMAND, {"write": {str(self.root / "critical.said"): ""}}),
            given("unheard", after("stopped"), BY_LINE),
            given("working", after("supervised"), BY_COMMAND),
            given("preempted|reset|dropped", after("never")),
            {"match": ADVICE, "turns": [GIVE_UP]},
        )

    def play(self, *rules):
        for name in self.WORKERS:
            self.night.crew.script(name, on=rules, ignore_term=name == "w6")

    def add(self, part, *options, command=("assign",)):
        self.ids[part] = self.night.json(*command, f"Write {part}", *options)["id"]

    def assign(self, **workers):
        for part, name in workers.items():
            self.add(part, name)

    def open(self, gate):
        (self.root / gate).touch()

    def until_files(self, *names):
        self.night.until(lambda: all((self.root / name).exists() for name in names), names)

    def until_begun(self, *names):
        files = self.night.state_folder.glob
        self.night.until(lambda: all(any(files(f"worktrees/*/{name}.py")) for name in names), f"{names} are begun")

    def begin(self):
        self.night.start(timing={"stop": "1h"})
        self.assign(early="w1", commanded="w2", retries="w3", preempted="w4", checked="w5", reset="w6")
        self.assign(dropped="w7", unheard="w8", rechecked="side", spoken="w1")
        self.until_begun("commanded", "retries", "preempted", "checked", "reset", "dropped", "unheard", "rechecked")
        self.add("critical", "w4", "--priority", "critical")
        self.assign(queued="w4", reported="w2", reviewed="w3", merged="w1")
        for part in ("pending", "cancelled"):
            self.add(part, "--after", self.ids["critical"], command=("task", "add"))
        self.night.orcui("task", "cancel", self.ids["cancelled"])
        self.night.until_tasks(early="done", spoken="in_progress", critical="in_progress")
        (self.night.box.project / "users.py").write_text(FINISHED)
        self.night.box.git("add", "users.py")
        self.night.box.git("commit", "-m", "Give the tasks something to be merged with")

    def go_on(self):
        night = self.night
        self.open("upgraded")
        resetting = night.launch("reset", "w6")
        night.until_tasks(reset="reset")
        resetting.kill()  # or it would finish the reset by itself once the engine has gone
        resetting.wait()
        assert night.json("send", "w6", "Mind the till")["status"] == "held"
        self.until_files("check.held", "recheck.held", "review.held")
        night.until_tasks(commanded="done", spoken="done", reported="reported", merged="in_progress")
        self.assign(working="w2")
        self.until_begun("merged", "working")
        self.open("merging")
        self.until_files("merge.held")
        # The merge holds the repository, so these stop halfway too.
        night.orcui("task", "cancel", self.ids["dropped"])
        self.assign(starting="w7")


@pytest.mark.parametrize(
    ("ending", "git_call"),
    [
        (signal.SIGKILL, "*'update-ref refs/heads/orcui/main '*"),
        (signal.SIGTERM, "*' merge '*"),
    ],
    ids=["killed as the team's branch moves", "stopped as the team's branch is merged in"],
)
@pytest.mark.long
def test_a_night_goes_on_through_an_upgrade_and_a_restart(night, ending, git_call):
    busy = BusyNight(night, git_call)
    busy.begin()
    night.upgrade()
    busy.go_on()

    standing = {
        **dict.fromkeys(["early", "commanded", "spoken"], "done"),
        **dict.fromkeys(["cancelled", "dropped"], "cancelled"),
        **dict.fromkeys(["queued", "starting"], "assigned"),
        **dict.fromkeys(["critical", "unheard", "working", "reviewed"], "in_progress"),
        **dict.fromkeys(["checked", "rechecked", "merged"], "checking"),
        **{each: each for each in ("pending", "retries", "reported", "reset", "preempted")},
    }
    assert night.tasks() == night.tasks(night.json("task", "list")) == standing
    pids, history = night.agents("pid"), night.json("task", "show", busy.ids["retries"])["history"]
    launches = {name: night.crew.recorded(name, "launches") for name in pids}
    night.stop(ending)
    busy.open("stopped")
    busy.until_files("critical.said")
    assert (night.tasks(), night.json("status")["engine"]["running"], night.store_format) == (standing, False, 1)

    busy.play(given(r"\w+", BY_COMMAND), {"match": ADVICE, "turns": [BY_LINE]})
    busy.open("restart")
    night.start(timing={"stop": "1s"})
    busy.open("supervised")
    waiting = {"cancelled": "cancelled", "dropped": "cancelled", "retries": "retries", "reported": "reported"}
    night.until_tasks(**dict.fromkeys(standing, "done") | waiting)
    assert night.store_format > 1 and (night.state_folder / "store-format-1.db").exists()
    assert len(history) == 5 and night.json("task", "show", busy.ids["retries"])["history"] == history
    for part in ("retries", "reported"):
        night.orcui("task", "unblock", busy.ids[part])
    night.until_tasks(retries="done", reported="done")

    done = {part: WHOLE for part in standing if part not in ("cancelled", "dropped", "rechecked")}
    assert parts(night) == done | dict.fromkeys(["queued", "starting", "pending", "users"], FINISHED)
    assert parts(night, "side") == {"rechecked": WHOLE, "users": FINISHED}
    assert night.files(f"orcui-task/{busy.ids['dropped']}")["dropped.py"] == BEGUN
    assert all(task["verified"] for task in night.json("task", "list") if task["status"] == "done")
    assert {name for name, pid in night.agents("pid").items() if pid != pids[name]} == {"w6"}
    more = {name: len(night.crew.recorded(name, "launches")) - len(old) for name, old in launches.items()}
    assert more == dict.fromkeys(pids, 0) | {"w6": 1}
    assert_each_message_came_once_and_filled_in(night)
    assert sum("] Mind the till" in text for text in night.crew.prompts("w6")) == 1
    assert sum("Wrote rechecked" in text for text in night.crew.prompts("pm")) == 1
    assert [each["text"] for each in night.json("inbox")] == ["Prices are in"]
    assert [each["text"] for each in night.events("note")] == ["Totals are in cents"]
    assert len(night.json("task", "show", busy.ids["reviewed"])["history"]) == 1
    assert night.json("status")["attention"] == []


def test_release_1s_engine_and_agents_find_what_they_load_late(night):
    crew, root = night.crew, night.box.root
    crew.stand_in("w1", role="backend")
    crew.stand_in("w2", {"on": [{"match": "Crash", "turns": [{"crash": 1}, "ok"]}]})
    answer = executable(root / "answer", f"#!/bin/sh\ncat >> {root}/loop.heard\necho ok\n")
    crew.config["agents"]["loop"] = {"kind": "loop", "command": [str(answer)], "pause": "0"}
    night.start(ladder={"reviewer": ["echo", ADVICE]})
    night.until(lambda: set(night.agents("state").values()) == {"idle"}, "all start")
    night.upgrade()

    def loop_hears(text):
        night.orcui("send", "loop", text)
        heard = root / "loop.heard"
        night.until(lambda: heard.exists() and text in heard.read_text(), f"the loop hears {text}")

    night.orcui("send", "w2", "Crash")
    loop_hears("From before the upgrade")
    for name in ("w1", "loop"):
        night.orcui("reset", name)
    loop_hears("From after it")

    # The first reply that this engine has to weigh.
    crew.script("w2", on=[{"match": "Try", "turns": [GIVE_UP, "ok"]}])
    night.orcui("assign", "Try test_total", "w2")
    night.until(lambda: night.events("setback"), "the give-up is noticed")
    night.orcui("task", "cancel", "t1")

    # What an agent's CLI runs by itself, as release 1 wrote it into the launch files.
    crew.script("w1", on=[given("compacted", {"compact": True}, BY_LINE)])
    night.orcui("assign", "Write compacted", "w1")
    night.until(lambda: "compaction" in Path(night.agents("artifact")["w1"]).read_text(), "the hook has its artifact")
    launch = crew.recorded("w1", "launches")[-1]
    (file,) = (word.partition("=")[2] for word in launch["argv"] if word.startswith("--settings="))
    settings, env = json.loads(Path(file).read_text()), psutil.Process(launch["pid"]).environ()
    context = night.box.run("sh", "-c", settings["hooks"]["SessionStart"][0]["hooks"][0]["command"], env=env).stdout
    assert night.agents("artifact")["w1"] in json.loads(context)["hookSpecificOutput"]["additionalContext"]
    assert night.box.run("sh", "-c", settings["statusLine"]["command"], env=env, stdin="{}").stderr == ""

    # Kinds whose adapters this engine has had no use for, so that it loads today's.
    kinds = ("opencode", "aider", "generic")
    for kind in kinds:
        program = executable(root / kind, '#!/bin/sh\ntouch "$0.ran"\nwhile printf "> "; read line; do :; done\n')
        crew.config["agents"][kind] = {"kind": kind, "command": [str(program)]}
    crew.config["agents"]["generic"]["patterns"] = {"idle": "^>"}
    crew.save()
    night.orcui("reload")
    night.until(lambda: all((root / f"{kind}.ran").exists() for kind in kinds), "each kind is started")
    night.until(lambda: {"generic": "idle", "w2": "idle"}.items() <= night.agents("state").items(), "they are read")
    assert night.agents("generation")["w2"] > 1
    assert (night.engine.poll(), night.store_format) == (None, 1)
    assert_each_message_came_once_and_filled_in(night)


def test_a_project_that_release_1_shut_down_is_taken_up(night):
    rules = [given("early", BEGIN, BY_COMMAND), given("half", BEGIN, {"until": "never"})]
    night.crew.stand_in("w1", {"on": rules}, worktree=True)
    night.start()
    for part in ("early", "half"):
        night.orcui("assign", f"Write {part}", "w1")
    night.until(lambda: any(night.state_folder.glob("worktrees/*/half.py")), "the second task is begun")
    night.orcui("down")
    night.engine.wait(60)
    night.engine = None
    before = night.tasks()
    night.upgrade()

    assert night.tasks() == before == {"early": "done", "half": "pending"}
    assert [task["id"] for task in night.json("report")["done"]] == ["t1"]
    assert night.store_format == 1
    assert night.json("task", "add", "Write late", "--after", "t1")["id"] == "t3"
    night.crew.script("w1", on=[given(r"\w+", BY_COMMAND)])
    night.start()
    night.until_tasks(early="done", half="done", late="done")
    assert parts(night) == {"early": WHOLE, "half": WHOLE, "late": FINISHED}
