import pytest

from orcui.forge.remote import locate
from orcui.model.forge import ForgeError
from orcui.model.settings import ForgeSettings

SHOP = ("github", "https://github.com/acme/shop.js")


@pytest.fixture
def place(inside):
    def found(address, name="origin", **settings):
        inside.git("init", "-q")
        inside.git("config", "url.https://github.com/.insteadOf", "gh:")
        inside.git("remote", "add", name, address)
        it = locate(inside.project, ForgeSettings(**settings))
        return it.kind, it.url

    return found


@pytest.mark.parametrize(
    "address",
    [
        "https://github.com/acme/shop.js",
        "https://user:secret@GitHub.com/acme/shop.js.git/",
        "git@github.com:acme/shop.js.git",
        "ssh://git@ssh.github.com:443/acme/shop.js.git",
        "git@github.com-work:acme/shop.js",
        "gh:acme/shop.js",
    ],
)
def test_github_is_known_by_its_remote(place, address):
    assert place(address, "upstream") == SHOP


@pytest.mark.parametrize(
    ("address", "settings"),
    [
        ("https://example.org/git/acme/shop.git", {"kind": "gitea"}),
        ("ssh://git@ssh.example.org:2222/acme/shop.git", {"url": "https://example.org/git/"}),
        ("git@example.org:acme/shop.git", {"url": "https://example.org/git/acme/shop"}),
        ("git@example.org:acme/shop.git", {"url": "https://example.org/git/api/v1"}),
    ],
)
def test_gitea_is_where_the_settings_or_the_remote_say(place, address, settings):
    assert place(address, **settings) == ("gitea", "https://example.org/git/acme/shop")


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("https://user:secret@example.org/acme/shop", "cannot tell what https://example.org is"),
        ("https://github.com.example.org/acme/shop", "cannot tell"),
        ("/srv/git/shop.git", "does not name a repository"),
    ],
)
def test_no_other_remote_is_taken_for_a_forge(place, address, said):
    with pytest.raises(ForgeError, match=said):
        place(address)
