"""The real Codex CLI, set up in a sandbox to talk to the scripted API and to nothing else.

Codex lets its commands write anywhere under /tmp, and will not install its helpers in a HOME there, so give it
`Sandbox(OUTSIDE_TMP)`.
"""

import tomli_w

from tests.support.installed import lend

OUTSIDE_TMP = "/var/tmp"


def set_up_codex(sandbox, api, *, settings=None, trusted=True, retries=0):
    """Call it before the sandbox's tmux server starts, which keeps the environment that it began with.

    `settings` are the user's own. Commands run in Codex's sandbox unless they say otherwise.
    """
    lend(sandbox, "codex", api)
    sandbox.env["SCRIPTED_OPENAI_KEY"] = "sk-dummy"
    provider = {"name": "scripted", "base_url": f"{api.url}/v1", "env_key": "SCRIPTED_OPENAI_KEY"}
    provider |= {"wire_api": "responses", "request_max_retries": 0, "stream_max_retries": retries}
    own = {
        "model_provider": "scripted",
        "model_providers": {"scripted": provider},
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
        # A repository's worktrees are trusted with it.
        "projects": {str(sandbox.project): {"trust_level": "trusted"}} if trusted else {},
        **(settings or {}),
    }
    own["features"] = dict.fromkeys(("daemon_updates", "plugins", "apps"), False) | own.get("features", {})
    (sandbox.home / ".codex").mkdir(exist_ok=True)
    (sandbox.home / ".codex" / "config.toml").write_text(tomli_w.dumps(own))
