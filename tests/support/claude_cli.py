"""The real Claude Code CLI, set up in a sandbox to talk to the scripted API and to nothing else."""

import json

from tests.support.installed import lend

KEY = "sk-ant-api03-dummy-00000000000000000000"
_SWITCHES = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
)


def set_up_claude(sandbox, api, *, settings=None, subscription=False, trusted=True, retries=1):
    """Call it before the sandbox's tmux server starts, which keeps the environment that it began with.

    `settings` are the user's own. The permission mode is manual unless they say otherwise.
    """
    lend(sandbox, "claude", api)
    login = {"CLAUDE_CODE_OAUTH_TOKEN": "sk-ant-oat01-dummy"} if subscription else {"ANTHROPIC_API_KEY": KEY}
    sandbox.env |= {
        "ANTHROPIC_BASE_URL": api.url,
        "CLAUDE_CODE_MAX_RETRIES": str(retries),
        "CLAUDE_CODE_TMPDIR": str(sandbox.root),
        **dict.fromkeys(_SWITCHES, "1"),
        **login,
    }
    state = {
        "hasCompletedOnboarding": True,
        "hasSeenAutoDefaultNudge": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
        # A trusted parent covers plain folders, but a repository needs an entry of its own.
        "projects": {str(each): {"hasTrustDialogAccepted": trusted} for each in (sandbox.root, sandbox.project)},
    }
    (sandbox.home / ".claude.json").write_text(json.dumps(state))
    (sandbox.home / ".claude").mkdir(exist_ok=True)
    own = {"permissions": {"defaultMode": "default"}, **(settings or {})}
    (sandbox.home / ".claude" / "settings.json").write_text(json.dumps(own))
