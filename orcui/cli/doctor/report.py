"""Gathering the findings, and printing them."""

import json
import shutil
from collections import Counter
from collections.abc import Iterable
from threading import Event

from orcui.cli.doctor import budget, engine, forge, login, machine, macos, phone, sandbox, team
from orcui.cli.doctor.finding import Diagnosis
from orcui.config.loader import load_config
from orcui.host.paths import Paths, claim
from orcui.model.errors import UsageError, writing_state
from orcui.model.secrets import Secrets
from orcui.model.settings import Config, Settings
from orcui.model.text import counted, plain


def examine(paths: Paths, *, test_phone: bool = False, rehearse: bool = False) -> list[Diagnosis]:
    try:
        config = load_config(paths)
    except UsageError as error:
        bad = Diagnosis(
            "fault", "config", " ".join(str(error).splitlines()), "Mend that, then run `orcui doctor` again."
        )
        return [machine.tmux(), machine.git(paths, Settings()), machine.state(paths), bad]
    settings = config.settings
    return _grouped(
        [
            machine.tmux(),
            machine.git(paths, settings),
            machine.state(paths),
            *_config(paths, config),
            *engine.engine(paths, settings),
            *team.agents(paths, settings),
            *login.payers(settings),
            *machine.reach(paths.root, settings),
            *team.commands(paths.root, settings),
            *team.sharing(settings),
            *sandbox.sandbox(paths, settings.checks),
            *budget.uncounted(settings),
            machine.notifying(settings),
            *phone.phone(paths.root.name, settings.phone.url, test=test_phone),
            *forge.forge(paths, settings.forge),
            machine.sleeping(settings),
            *macos.macos(settings),
            *(_rehearsal(paths, settings) if rehearse else ()),
        ]
    )


def _rehearsal(paths: Paths, settings: Settings) -> list[Diagnosis]:
    from orcui.cli.doctor import rehearsed_agents, rehearsed_checks

    with writing_state():
        claim(paths)
    cancel, mask = Event(), Secrets.of_settings(settings, (), str(paths.root)).mask
    found = list(rehearsed_agents.agents(paths, settings, cancel)) if shutil.which("tmux") else []
    found += rehearsed_checks.checks(paths, settings, cancel) if shutil.which("git") else ()
    return [each._replace(text=mask(each.text), remedy=mask(each.remedy)) for each in found]


def _config(paths: Paths, config: Config) -> Iterable[Diagnosis]:
    if config.exists:
        yield Diagnosis("ok", "config", str(paths.config))
    else:
        remedy = "Run `orcui init` for a team, or `orcui` to adopt agents that already run."
        yield Diagnosis("warning", "config", f"There is no {paths.config}.", remedy)
    for warning in config.warnings:
        yield Diagnosis.from_sentences("warning", "config", warning)


def _grouped(findings: list[Diagnosis]) -> list[Diagnosis]:
    """What holds for several agents is said once."""
    agents: dict[Diagnosis, list[str]] = {}
    for finding in findings:
        agents.setdefault(finding._replace(agents=()), []).extend(finding.agents)
    return [finding._replace(agents=tuple(names)) for finding, names in agents.items()]


def exit_status(findings: list[Diagnosis]) -> int:
    faults = {finding.topic for finding in findings if finding.level == "fault"}
    return UsageError.exit_status if "config" in faults else int(bool(faults))


def as_json(findings: list[Diagnosis]) -> str:
    return json.dumps({"ok": not exit_status(findings), "findings": [finding._asdict() for finding in findings]})


def as_text(findings: list[Diagnosis]) -> str:
    lines = []
    for each in findings:
        who = f"{', '.join(each.agents)}: " if each.agents else ""
        lines.append(f"{each.level:<8} {each.topic:<12} {who}{each.text}")
        if each.remedy:
            lines.append(f"{'':<22}{each.remedy}")
    counts = Counter(each.level for each in findings)
    totals = [counted(count, level) for level in ("fault", "warning") if (count := counts[level])]
    return plain("\n".join([*lines, "", f"{', '.join(totals) or 'Nothing found that would stall a night'}."]))
