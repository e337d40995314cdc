"""Every command, option, config key, prompt field and id of release 1 is still there. More may be added."""

import tomli_w

from orcui.client.preferences import load_preferences, preferences_file
from orcui.ui.actions import Keymap
from tests.release_1 import surface
from tests.release_1.surface import PACKAGE, PROMISED


def test_each_command_takes_the_words_and_options_that_it_did():
    today = surface.commands()
    assert PROMISED["commands"].keys() <= today.keys()
    for name, then in PROMISED["commands"].items():
        now = today[name]
        assert now["words"][0] <= then["words"][0] and now["words"][1] >= then["words"][1], name
        assert (set(then["options"]) - set(now["options"]), now["required"]) == (set(), []), name


def test_each_config_key_keeps_its_default():
    today = surface.defaults()
    assert {key: today.get(key) for key in PROMISED["defaults"]} == PROMISED["defaults"]


def test_a_config_that_sets_every_key_is_accepted(sandbox):
    config = PROMISED["config"]
    for key in PROMISED["defaults"]:
        table = config
        for part in key.split("."):
            table = table[part]
    (sandbox.project / "orcui.toml").write_text(tomli_w.dumps(config))
    shown = sandbox.orcui("status").stdout
    assert all(name in shown for name in config["agents"])
    (sandbox.project / "orcui.toml").write_text(tomli_w.dumps(config | {"no_such_key": 1}))
    assert sandbox.orcui("status", check=False).returncode == 2


def test_each_prompt_is_given_its_fields_wherever_it_is_filled_in():
    for name, fields in PROMISED["prompts"].items():
        places = surface.fields_passed(name)
        assert places and (PACKAGE / f"prompts/{name}.md").exists(), f"nothing fills in {name}"
        assert [missing for passed in places if (missing := set(fields) - passed)] == [], name


def test_each_role_keeps_its_template():
    assert set(PROMISED["roles"]) <= {file.stem for file in PACKAGE.glob("prompts/roles/*.md")}


def test_a_theme_and_a_key_for_each_action_load_with_no_notice(inside):
    themes = preferences_file().with_name("themes")
    themes.mkdir(parents=True)
    (themes / "mine.toml").write_text(tomli_w.dumps(PROMISED["theme"]))
    keys = {action: chr(ord("а") + number) for number, action in enumerate(PROMISED["actions"])}
    preferences_file().write_text(tomli_w.dumps({"theme": "mine", "hosts": ["build"], "keys": keys}))

    loaded = load_preferences()
    assert (loaded.theme, loaded.hosts, loaded.notices) == ("mine", ["build"], [])
    assert set(PROMISED["themes"]) <= loaded.themes.keys()
    assert Keymap(loaded.keys, acting=True).notices == []
    assert Keymap({"no_such_action": ("x",)}, acting=True).notices
