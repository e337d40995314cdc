"""The far end of a watch: a snapshot of each project, then what changes, and answers to the viewer's questions.

Everything is read before it is written, so a viewer that stops reading holds nothing of the store.
"""

import time
from collections.abc import Mapping
from contextlib import suppress
from threading import Lock, Thread
from typing import BinaryIO

import msgspec

from orcui.client.interface import Reader
from orcui.client.ssh import wire
from orcui.client.usage import condense
from orcui.model.digest import checksum
from orcui.model.errors import OrcuiError

_ANSWERERS = 3  # so that a slow diff does not hold up the live pane
_QUESTION_BYTES = 65_536


class Stream:
    def __init__(self, sources: Mapping[str, Reader], out: BinaryIO) -> None:
        self._sources = sources
        self._out = out
        self._sent: dict[str, wire.Tree] = {}
        self._reading, self._writing = Lock(), Lock()

    def serve(self, questions: BinaryIO | None) -> None:
        """Until the viewer goes. The end of its questions is not that."""
        with suppress(ConnectionError):
            self.publish()
            for _ in range(_ANSWERERS if questions else 0):
                Thread(target=self._answer_all, args=[questions], daemon=True).start()
            while True:
                time.sleep(wire.BEAT_S)
                self.publish()

    def publish(self) -> None:
        for project, reader in self._sources.items():
            try:
                tree = msgspec.to_builtins(reader.snapshot())
            except OrcuiError as error:
                self._write(wire.StreamFault(project, str(error)))
                continue
            old, self._sent[project] = self._sent.get(project), tree
            if old:
                self._write(wire.difference(project, old, tree))
            else:
                self._write(wire.Whole(project, wire.VERSION, list(self._sources), tree))

    def answer(self, line: bytes) -> None:
        try:
            question = msgspec.json.decode(line, type=wire.WatchQuestion)
        except ValueError as error:
            self._write(wire.WatchAnswer(0, error=f"That is not a question that a watch answers: {error}."))
            return
        try:
            result = msgspec.json.encode(self._look_up(question.project, question.call))
        except OrcuiError as error:
            self._write(wire.WatchAnswer(question.id, error=str(error)))
            return
        digest = checksum(result)
        self._write(wire.WatchAnswer(question.id, None if digest == question.have else msgspec.Raw(result), digest))

    def _answer_all(self, questions: BinaryIO) -> None:
        with suppress(OSError):
            while True:
                with self._reading:
                    line = questions.readline(_QUESTION_BYTES)
                if not line:
                    return
                self.answer(line)

    def _look_up(self, project: str, call: wire.Call) -> object:
        if project not in self._sent:
            raise OrcuiError(f"This watch has no project named {project!r}.")
        reader = self._sources[project]
        match call:
            case wire.Events():
                return reader.events(**msgspec.structs.asdict(call))
            case wire.Tallies(since):
                return condense(reader.tallies(since), since)
            case wire.Stretches(since):
                return reader.lanes(since)
            case wire.Closed(since):
                return reader.closed_tasks(since)
            case wire.Output(pane, history):
                return reader.output(pane, history)
            case wire.ToReview():
                return reader.finished()
            case wire.ProfileOf(agent):
                return reader.profile(agent)
            case wire.Diff(task):
                return reader.diff(task)
            case wire.CheckOutput(task):
                return reader.check_output(task)

    def _write(self, line: wire.Line) -> None:
        data = memoryview(msgspec.json.encode(line) + b"\n")
        with self._writing:
            while data:
                data = data[self._out.write(data) :]
