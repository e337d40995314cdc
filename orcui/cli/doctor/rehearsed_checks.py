"""The rehearsal of `setup` and of each check, on the user's last commit in a clean checkout."""

from collections.abc import Iterator
from threading import Event

from orcui.cli.doctor import team
from orcui.cli.doctor.finding import Diagnosis
from orcui.git import repo
from orcui.host.paths import Paths
from orcui.model.checks import CheckRun
from orcui.model.durations import format_duration
from orcui.model.errors import OrcuiError
from orcui.model.settings import AgentSpec, Settings
from orcui.model.text import counted, gist, last_words
from orcui.model.work import TaskCheck
from orcui.verify import checkout
from orcui.verify.furnishing import SetupError
from orcui.verify.runs import CleanRuns
from orcui.verify.variants import without_code

_LACKS = "A clean checkout has only committed files: make the rest with `setup`, or list it in .worktreeinclude."


def checks(paths: Paths, settings: Settings, cancel: Event) -> Iterator[Diagnosis]:
    workers = team.workers(settings) or {"": AgentSpec()}
    wanted = {name: TaskCheck(spec.check or settings.check, spec.dir or "", spec.env) for name, spec in workers.items()}
    wanted = {name: check for name, check in wanted.items() if check.command}
    if not (wanted or settings.setup):
        return
    top = repo.top_of(paths.root)
    if not (commit := top and repo.resolve(top, "HEAD")):
        text = "There is no commit to try it on, so no task can be checked in a clean checkout."
        yield Diagnosis("warning", "check", text, "Put the project in git, and make a first commit.")
        return
    try:
        with checkout.take(paths, settings, cancel) as place:
            if place.hold(commit, anew=True):
                yield Diagnosis("ok", "setup", f"`{settings.setup}` ran in a clean checkout.")
        while wanted:
            check = next(iter(wanted.values()))
            who = tuple(name for name, each in wanted.items() if each == check and name)
            wanted = {name: each for name, each in wanted.items() if each != check}
            yield from (each._replace(agents=who) for each in _tried(CleanRuns(paths, settings, check, cancel), commit))
    except SetupError as error:
        yield Diagnosis("fault", "setup", gist(error.cause, 600), "Mend `setup` in orcui.toml.")
    except OrcuiError as error:
        yield Diagnosis.from_sentences("fault", "check", gist(str(error), 600))


def _tried(runs: CleanRuns, commit: str) -> Iterator[Diagnosis]:
    run = runs.of(commit, anew=True).run
    yield _result(run)
    if run.outcome != "passed" and not run.passed:
        return
    if (tree := without_code(runs, commit)) == run.tree:
        yield Diagnosis("ok", "check", "orcui knows none of these files as code, so cannot tell what the check loads.")
    elif runs.variant(commit, tree, believed=False, again=False).run.does_as_well_as(run):
        text = "The check does as well with the checkout's code emptied, so it does not test that code."
        remedy = "Have it run tests that load the code from the folder where it runs, and not from an installed copy."
        yield Diagnosis("fault", "check", text, remedy)
    else:
        yield Diagnosis("ok", "check", "The check loads the checkout's code: with that emptied, it does worse.")


def _result(run: CheckRun) -> Diagnosis:
    name, took = f"`{run.command}`", format_duration(max(round(run.seconds), 1))
    output = f"Its output is in {run.log}. " if run.log else ""
    if run.outcome == "passed" and run.flaky:
        return Diagnosis("warning", "check", f"{name} passed only at its second try.", f"{output}Mend the flaky test.")
    if run.outcome == "passed":
        return Diagnosis("ok", "check", f"{name} passed in a clean checkout, in {took}{run.score and ': '}{run.score}.")
    if run.outcome == "no tests":
        return Diagnosis("warning", "check", f"{name} finds no test.", "Commit some, or ask for them in each task.")
    if run.outcome == "timeout":
        remedy = f"{output}If it needs longer, raise timeout under [checks] in orcui.toml."
        return Diagnosis("fault", "check", f"{name} was still running after {took}.", remedy)
    if run.complete and run.failures and run.passed:
        text = f"{name} has {counted(len(run.failures), 'failure')}: {gist(', '.join(run.failures), 300)}"
        return Diagnosis("warning", "check", text, f"{output}Mend them first, or they count as old failures. {_LACKS}")
    said = last_words(run.excerpt, 3, 300) or "no output"
    return Diagnosis("fault", "check", f"{name} fails in a clean checkout: {said}", output + _LACKS)
