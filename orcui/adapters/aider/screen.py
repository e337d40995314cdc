"""What Aider's screen means.

It prints lines. Each exchange is a rule (a blank line with --no-pretty), the files in the chat, the message with `> `
before each of its rows, the reply, and a `Tokens:` line. Nothing marks a reply that is still coming, so it is at rest
only while the cursor stands in a prompt.
"""

import re
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from orcui.adapters import readings
from orcui.adapters.api_errors import failed
from orcui.adapters.cells import Cell, flatten
from orcui.adapters.lines import PLAIN, Lines
from orcui.model.observation import Choice, Reading, Screen

_RULE = re.compile(r"─+$")
_SIGN = re.compile(r"([a-z-]+( multi)?)?>(?= |$)")
_FILES = re.compile(r"\S+( \(read only\))?$| *(Readonly:|Editable:|\S*[./]\w)")
_QUESTION = re.compile(r"(\(Y\)es/\(N\)o.*)\[(?:Yes|No)\]: ?(\S*)$")
_TOKENS = re.compile(r"Tokens: [\d.]+k? sent")
_SPINNER = re.compile(r"[ ░█=#]*(\^C)?[ ░█]*Waiting for \S+$")
_RETRY = re.compile(r"[ ░█]*Retrying in [\d.]+ seconds")
_ERROR = re.compile(r"[ ░█]*(?:Waiting for \S+?)?(litellm\.(\w+).*|(Model \S+ has hit a token limit).*)")
_STATUS = {"BadRequestError": 400, "AuthenticationError": 401, "NotFoundError": 404, "RateLimitError": 429}
_INTERRUPT = "^C again to exit"
_LAUNCH = re.compile(r"Aider v\d|(.*[$%#❯➜] +)?(\S+ )*?(\S*/)?aider( -|$| \S+\.\w+)")
_EDIT = re.compile(r"(^\S+\n+)?^<{5,9} SEARCH$.*?^>{5,9} REPLACE$", re.MULTILINE | re.DOTALL)


class _PromptRows(NamedTuple):
    head: int  # the row of its rule
    top: int
    end: int
    sign: str
    text: str


def read_screen(screen: Screen, now: datetime) -> Reading:
    if screen.alternate_on:
        return Reading(why="another program has the screen")
    lines = Lines(screen.screen)
    rows = "\n".join(row.rstrip() for row in lines.text).rstrip().split("\n")
    pretty = any(map(_RULE.match, rows))
    prompts = _prompts(rows, pretty)
    live = prompts.pop() if prompts and _is_live(prompts[-1], rows, screen, pretty) else None
    end = live.head if live else len(rows)
    # Commands, and drafts that were abandoned with C-c, are no turns.
    while live and prompts and (prompts[-1].text[:1] in "/!" or flatten(rows[prompts[-1].end : end]) == _INTERRUPT):
        end = prompts.pop().head
    told = prompts[-1] if prompts else None
    body = range(told.end if told else 0, end)
    if live:
        # With its rule out of sight, an empty row may be the last of a tall draft.
        empty = not live.text and live.end - live.top == 1 and not rows[live.head].strip("─")
        accepts = empty and "multi" not in live.sign
        reading = replace(_outcome(lines, rows, body, screen.width, now), accepts_text=accepts, draft=live.text)
    else:
        reading = _away_from_prompt(rows, body, screen, now)
    return replace(reading, last_prompt=told.text if told else None)


def _prompts(rows: list[str], pretty: bool) -> list[_PromptRows]:
    found: list[_PromptRows] = []
    row = 0
    while row < len(rows):
        top, row = row, row + 1
        if not (sign := _SIGN.match(rows[top])):
            continue
        while row < len(rows) and (more := _SIGN.match(rows[row])) and more[0] == sign[0]:
            row += 1
        if (head := _head(rows, top, pretty)) is not None:
            text = "\n".join(each[sign.end() + 1 :] for each in rows[top:row]).strip()
            prompt = _PromptRows(head, top, row, sign[0], text)
            if pretty or not found or not _is_quoted(prompt, found[-1], rows):
                found.append(prompt)
    return found


def _head(rows: list[str], top: int, pretty: bool) -> int | None:
    """Where the rule is, if only a list of files stands between it and this row."""
    for row in reversed(range(top)):
        text = rows[row]
        if _RULE.match(text) or not (pretty or text):
            return row
        if _SIGN.match(text) or _TOKENS.match(text) or not (pretty or _FILES.match(text)):
            return None
    # The rule has scrolled away.
    return 0 if all(_FILES.match(text) for text in rows[:top]) else None


def _is_quoted(prompt: _PromptRows, before: _PromptRows, rows: list[str]) -> bool:
    """With --no-pretty a reply's quotation looks like a prompt, but the turn before it has not ended."""
    between = rows[before.end : prompt.top]
    ended = any(_TOKENS.match(text) or _ERROR.match(text) or text == _INTERRUPT for text in between)
    return not ended and before.text[:1] not in "/!" and before.top > 0 and (prompt.end < len(rows) or not between)


def _is_live(prompt: _PromptRows, rows: list[str], screen: Screen, pretty: bool) -> bool:
    if not (screen.cursor_visible and prompt.top <= screen.cursor_y < prompt.end):
        return False
    # Under a draft there may be a menu of completions. An empty prompt keeps rows free for one.
    if prompt.text:
        return screen.cursor_x > len(prompt.sign) and all(text[:1] in " <" for text in rows[prompt.end :])
    roomy = pretty or screen.cursor_y < screen.height - 2
    return screen.cursor_x == len(prompt.sign) + 1 and prompt.end == len(rows) and roomy


def _outcome(lines: Lines, rows: list[str], body: range, width: int, now: datetime) -> Reading:
    why = "the cursor stands in its prompt"
    counts = [row for row in body if _TOKENS.match(rows[row])]
    tail = rows[counts[-1] + 1 if counts else body.start : body.stop]
    if _INTERRUPT in tail:
        return readings.CUT_OFF
    if not any(text.startswith("Running ") for text in tail) and (failure := _failure(tail, now)):
        return failure
    if not counts:
        return Reading("idle", why, interrupted=any(tail) and not any(map(_LAUNCH.match, tail)))
    start = counts[-1]
    # In a turn of several requests, the output of a linter or of tests stands before the last reply, in no colour.
    unsure = len(counts) > 1 or not body.start
    coloured = False
    while start > body.start and not _precedes_reply(text := rows[start - 1]):
        if unsure and text:
            bare = all(style == PLAIN for _, style in lines.runs(start - 1))
            if bare and coloured:
                break
            coloured = coloured or not bare
        start -= 1
    reply = _EDIT.sub("", "\n".join(rows[start : counts[-1]])).strip()
    return Reading("idle", why, last_reply=Cell(start, "", reply.split("\n")).prose(width + 2) or None)


def _precedes_reply(text: str) -> bool:
    return bool(_TOKENS.match(text) or _SPINNER.match(text) or _RETRY.match(text) or re.match(r"► \W*ANSWER", text))


def _failure(rows: list[str], now: datetime) -> Reading | None:
    """The last error in these rows, without Aider's own gloss, which speaks of quotas whatever the limit."""
    for row in reversed(range(len(rows))):
        if error := _ERROR.match(rows[row]):
            said = re.split(r"\n\n|[ ░█]*(?:The API provider|Retrying in)", "\n".join([error[1], *rows[row + 1 :]]))[0]
            notice = flatten([said])
            hint = "context window" if error[3] else f"status {_STATUS.get(error[2], 500)}"
            return replace(failed(f"{notice} {hint}", "the last request failed", now), notice=notice)
    return None


def _away_from_prompt(rows: list[str], body: range, screen: Screen, now: datetime) -> Reading:
    last = len(rows) - 1
    first = last
    while first and len(rows[first - 1]) >= screen.width - 1:
        first -= 1
    line = "".join(row.ljust(screen.width) for row in rows[first:]).rstrip()
    wraps = len(rows[last]) >= screen.width - 1
    if screen.cursor_visible and last <= screen.cursor_y <= last + wraps and (asked := _QUESTION.search(line)):
        return _question(rows[body.start : first], line, asked, now)
    if "-search)`" in line:
        return Reading("idle", "it is searching its history")
    said = [text for text in rows[body.start :] if text and not _SPINNER.match(text)]
    if said and _RETRY.match(said[-1]) and (failure := _failure(said, now)) and failure.state == "limited":
        return replace(failure, why="a limit is being retried", resumes_itself=True)
    if not _SPINNER.match(line):
        launched = any(map(_LAUNCH.match, said)) and not any(map(_TOKENS.match, said)) and screen.cursor_visible
        if launched or not any(rows):
            return Reading("starting", "it has not shown its prompt yet")
    return Reading("busy", "the cursor is not in a prompt")


def _question(above: list[str], line: str, asked: re.Match[str], now: datetime) -> Reading:
    subject = re.split(r"\n\n|─\n|\]: ?\w*\n", "\n".join(above) + "\n")[-1]
    labels = re.findall(r"\((\w)\)([^/]*)", asked[1])
    choices = tuple(Choice(f"{key}{rest}".strip(), ("C-u", key.lower(), "Enter")) for key, rest in labels)
    reading = Reading("waiting", "the cursor stands after a question")
    if line.startswith("Open URL") and (failure := _failure(above, now)) and failure.state == "limited":
        reading = failure
    return replace(reading, question=subject + line[: asked.start(2)].strip(), choices=choices)
