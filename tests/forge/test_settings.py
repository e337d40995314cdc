import pytest

from orcui.cli.startup import launches_of
from orcui.config.loader import load_config
from orcui.host.paths import locate
from orcui.model.errors import UsageError


def load(box, keys):
    (box.project / "orcui.toml").write_text(f"[forge]\n{keys}\n")
    return load_config(locate(None))


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ('url = "https://git.example.org/"', "https://git.example.org/"),
        ('kind = "gitea"', "the git remote"),
        ('label = "for agents"', "for agents"),
    ],
)
def test_the_question_at_a_start_names_who_gets_the_token_and_what_gives_tasks(inside, keys, named):
    (line,), _ = launches_of(load(inside, keys))
    assert named in line


@pytest.mark.parametrize("keys", ['url = "https://me:hunter2@example.org"', 'label = "a,b"', 'label = ""', "poll = 0"])
def test_a_bad_key_is_named_and_no_password_is_shown(inside, keys):
    with pytest.raises(UsageError, match=f"forge.{keys.split()[0]}") as refusal:
        load(inside, keys)
    assert "hunter2" not in str(refusal.value)
