"""A pytest plugin that writes down each test's outcome. It runs in the project's Python, which may be old."""

import json
import os
import time

import pytest

VARIABLE = "ORCUI_REPORTS"


def pytest_load_initial_conftests(args):
    # That option is for reading the text where this plugin cannot load.
    if "-rpsxXEf" in args:
        args.remove("-rpsxXEf")


def pytest_configure(config):
    if VARIABLE in os.environ:
        config.pluginmanager.register(ReportWriter(config))


class ReportWriter:
    def __init__(self, config):
        # Hidden from xdist's workers, and from any runner that a test starts.
        self.hidden = {name: os.environ.pop(name, "") for name in (VARIABLE, "PYTEST_ADDOPTS")}
        os.environ["PYTEST_ADDOPTS"] = self.hidden["PYTEST_ADDOPTS"].replace(os.getenv("ORCUI_ADDOPTS", ""), "", 1)
        self.file = os.path.join(self.hidden[VARIABLE], f"pytest-{time.time():.6f}-{os.getpid()}.json")
        self.root = str(config.rootdir)
        self.cases, self.unloaded, self.reached, self.faults, self.crashed = {}, [], set(), 0, False
        self.subtests, self.files = [], {}
        self.write({})

    def write(self, report):
        with open(self.file, "w") as file:
            json.dump(report, file)

    def pytest_itemcollected(self, item):
        self.files[item.nodeid] = str(getattr(item, "path", None) or item.fspath)

    def pytest_collectreport(self, report):
        self.faults += report.failed
        if report.failed:
            self.unloaded.append(os.path.join(self.root, report.nodeid.partition("::")[0]))
        elif report.skipped:
            self.cases[report.nodeid] = "skipped"

    def pytest_runtest_logreport(self, report):
        self.faults += report.failed and not hasattr(report, "wasxfail")
        self.crashed |= report.when == "???"
        if report.outcome not in ("passed", "failed", "skipped"):
            return
        context = getattr(report, "context", None)
        if hasattr(context, "kwargs"):
            parts = [str(context.msg)] * bool(context.msg) + [f"{k}={v!r}" for k, v in sorted(context.kwargs.items())]
            self.subtests.append((report.nodeid, "[" + ", ".join(parts) + "]", report.outcome))
            return
        self.reached.add(report.nodeid)
        if (report.when == "call" or not report.passed) and self.cases.get(report.nodeid) != "failed":
            self.cases[report.nodeid] = report.outcome

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session):
        self.session = session

    def pytest_unconfigure(self):
        os.environ.update(self.hidden)
        session = getattr(self, "session", None)
        if session is None:
            return
        broken = {test for test, _, outcome in self.subtests if outcome == "failed"}
        cases = [(test, "", end) for test, end in self.cases.items() if end == "failed" or test not in broken]
        named = []
        for test, suffix, outcome in cases + self.subtests:
            path, colons, name = test.partition("::")
            named.append((self.files.get(test) or os.path.join(self.root, path), colons + name + suffix, outcome))
        # pytest-cov fails a run by adding to `testsfailed`. A stop at the very last test has status 2 under xdist.
        ended = session.exitstatus in (0, 5) or (session.exitstatus in (1, 2) and self.faults > 0)
        whole = ended and len(self.reached) >= session.testscollected and session.testsfailed <= self.faults
        self.write({"cases": named, "unloaded": self.unloaded, "whole": whole and not self.crashed})
