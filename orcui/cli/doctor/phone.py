"""Whether the phone can be reached, and may reply."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from orcui.cli.doctor.finding import Diagnosis
from orcui.model.errors import OrcuiError
from orcui.model.secrets import NTFY_TOKEN
from orcui.model.text import plain
from orcui.phone.topic import Topic

_LOCAL = ("localhost", "127.0.0.1", "::1")


def unencrypted(topic: str, url: str, what: str) -> Iterator[Diagnosis]:
    if url.startswith("http:") and urlsplit(url).hostname not in _LOCAL:
        text = f"With http, the token and {what} cross the network unencrypted."
        yield Diagnosis("warning", topic, text, "Use https, unless that network is private.")


def phone(project: str, url: str | None, *, test: bool) -> Iterator[Diagnosis]:
    if not url:
        if test:
            yield Diagnosis("fault", "phone", "There is no phone to test.", "Set url under [phone] in orcui.toml.")
        return
    yield from unencrypted("phone", url, "the questions")
    topic = Topic(url)
    try:
        access = topic.access()
        if not access.readable:
            yield Diagnosis("fault", "phone", f"orcui cannot use the topic: {access.why}.", access.remedy)
            return
        if not access.text:
            yield Diagnosis("warning", "phone", f"It only notifies, as {access.why}.", access.remedy)
        elif not access.buttons:
            yield Diagnosis("warning", "phone", f"It has no buttons, as {access.why}.", access.remedy)
        else:
            yield Diagnosis("ok", "phone", "The topic is private, so buttons and written answers are taken.")
        if test:
            topic.publish("test", plain(f"orcui: {project}: test"), "This is how orcui will reach you.", {})
            yield Diagnosis("ok", "phone", "The server has taken a test. It should be on your phone now.")
    except OrcuiError as error:
        yield Diagnosis("fault", "phone", str(error), f"Check the server, phone.url and {NTFY_TOKEN}.")
