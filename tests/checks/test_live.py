from concurrent.futures import ThreadPoolExecutor
from threading import Event

from orcui.checks import live
from orcui.checks.running import Check, run_check
from orcui.model.secrets import MASK, Secrets
from orcui.model.settings import CheckSettings
from tests.support.checks import paths_in
from tests.support.sandbox import until

SECRET = "hunter2-Hunter2-hunter2"


def test_a_running_check_shows_its_output_masked_and_leaves_no_file(sandbox):
    command = 'echo "key $KEY"; until test -e go; do sleep 0.05; done; echo over'
    check = Check(command, {"KEY": SECRET}, CheckSettings(timeout=60), paths_in(sandbox), Event())

    def run():
        with live.for_tasks(["t1", "t12"]):
            return run_check(check, sandbox.project)

    with ThreadPoolExecutor() as pool:
        trial = pool.submit(run)
        try:
            for task in ("t1", "t12"):
                until(
                    lambda task=task: (
                        (now := live.read(check.paths.checks, task)) and now.output.endswith(f"key {MASK}\n")
                    )
                )
            assert live.read(check.paths.checks, "t2") is None
        finally:
            (sandbox.project / "go").touch()
    with open(trial.result().run.log) as log:
        assert log.read() == f"key {MASK}\nover\n"
    assert list((check.paths.checks / "live").iterdir()) == []


def test_no_part_of_a_secret_shows_where_the_output_is_cut(tmp_path):
    with live.for_tasks(["t1"]), live.showing(tmp_path, "suite", Secrets([SECRET])) as show:
        show(f"{SECRET[3:]}{'.' * 30}\n\x1b[31mred {SECRET[:-3]}", True)
        assert live.read(tmp_path, "t1").output == f"$ suite\n…{'.' * 27}\nred "


def test_a_run_that_ends_late_leaves_the_output_of_its_successor(tmp_path):
    with live.for_tasks(["t1"]):
        old = live.showing(tmp_path, "old", Secrets())
        show = old.__enter__()
        with live.showing(tmp_path, "new", Secrets()):
            show("late", False)
            assert live.read(tmp_path, "t1").output == "$ new\n"
            old.__exit__(None, None, None)
            assert live.read(tmp_path, "t1").output == "$ new\n"
