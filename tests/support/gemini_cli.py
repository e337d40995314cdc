"""The real Gemini CLI, set up in a sandbox to talk to the scripted API and to nothing else."""

import json

from tests.support.installed import lend


def set_up_gemini(sandbox, api, *, settings=None, trusted=True, retries=0):
    """Call it before the sandbox's tmux server starts, which keeps the environment that it began with.

    `settings` are the user's own, by section. It asks before each command or edit unless they say otherwise.
    """
    lend(sandbox, "gemini", api)
    sandbox.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": api.url}
    own = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": retries + 1},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    for section, values in (settings or {}).items():
        own[section] = own[section] | values if section in own else values
    (sandbox.home / ".gemini").mkdir(exist_ok=True)
    (sandbox.home / ".gemini" / "settings.json").write_text(json.dumps(own))
    trust = {str(sandbox.root): "TRUST_FOLDER"} if trusted else {}
    (sandbox.home / ".gemini" / "trustedFolders.json").write_text(json.dumps(trust))
