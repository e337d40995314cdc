"""Which login pays for Claude Code, where an API key is set."""

from collections.abc import Iterator

from orcui.adapters import adapter_for
from orcui.adapters.argv import invocation
from orcui.adapters.claude.login import KEY, key_answer
from orcui.cli.doctor.finding import Diagnosis
from orcui.host.run import own_environment
from orcui.model.settings import Settings

# With one of these, neither the key nor the user's own login need be what pays.
_OTHER_LOGINS = ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_FINDINGS = {
    "approved": Diagnosis("ok", "login", f"{KEY} pays, for Claude Code's reviews too, and not a subscription."),
    "rejected": Diagnosis(
        "ok", "login", f"Your Claude Code login pays, for its reviews too. {KEY} is set, but you declined it there."
    ),
    "unasked": Diagnosis(
        "warning",
        "login",
        f"Claude Code will ask whether to use {KEY}. Until you answer, its reviews and loops bill that key.",
        f"Run `claude` once and answer, or unset {KEY}.",
    ),
}


def payers(settings: Settings) -> Iterator[Diagnosis]:
    users = {
        name: spec.env
        for name, spec in settings.agents.items()
        if spec.kind == "claude" or invocation(adapter_for(spec.kind).command(spec)).name == "claude"
    }
    if not users and "claude" in (settings.review.kind, settings.ladder.reviewer_kind):
        users = {"the reviewer": {}}
    for name, own in users.items():
        env = own_environment() | own
        if (answer := key_answer(env)) and not any(map(env.get, _OTHER_LOGINS)):
            yield _FINDINGS[answer]._replace(agents=(name,))
