"""Writes down each test's outcome under unittest. It runs in the project's Python, which may be old."""

import os
import sys
import time

VARIABLE = "ORCUI_REPORTS"
OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addSubTest": None,
}


def record(runner_class):
    run = runner_class.run

    def recorded_run(runner, tests):
        # Hidden meanwhile from any runner that a test starts.
        folder = os.environ.pop(VARIABLE, None)
        if folder is None:
            return run(runner, tests)
        outcomes, total = Outcomes(folder), tests.countTestCases()
        runner._makeResult = lambda: outcomes.watch(type(runner)._makeResult(runner))
        try:
            result = run(runner, tests)
        finally:
            os.environ[VARIABLE] = folder
            del runner._makeResult
        stopped = result.shouldStop and (result.testsRun < total or outcomes.in_subtest)
        outcomes.write(whole=outcomes.whole and not stopped)
        return result

    runner_class.run = recorded_run


class Outcomes:
    def __init__(self, folder):
        self.file = os.path.join(folder, f"unittest-{time.time():.6f}-{os.getpid()}.json")
        self.start = os.getcwd()
        self.cases, self.unloaded, self.whole, self.in_subtest = [], [], True, False
        self.write(whole=False)

    def write(self, whole):
        import json

        with open(self.file, "w") as file:
            json.dump({"cases": self.cases, "unloaded": self.unloaded, "whole": whole}, file)

    def watch(self, result):
        def watched(method, outcome):
            def add(test, *args):
                if outcome:
                    self.add(test, outcome)
                else:
                    self.add(args[0], "failed" if args[1] else "passed")
                return method(test, *args)

            return add

        for name, outcome in OUTCOMES.items():
            if hasattr(result, name):
                setattr(result, name, watched(getattr(result, name), outcome))
        return result

    def add(self, test, outcome):
        case = getattr(test, "test_case", test)
        self.in_subtest = case is not test
        kind = type(case)
        if kind.__name__ == "_FailedTest":
            stem = case._testMethodName.replace(".", "/")
            places = [os.path.join(root, stem + end) for root in sys.path for end in (".py", "/__init__.py")]
            self.unloaded.append(os.path.join(self.start, next(filter(os.path.exists, places), stem)))
            return
        if kind.__name__ == "_ErrorHolder" and outcome == "failed":  # setUpClass and its like: tests were left out
            self.whole = False
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        prefix = kind.__module__ + "."
        subtest = f"[{test.id()[len(case.id()) :].strip()}]" if self.in_subtest else ""
        if file and case.id().startswith(prefix) and not prefix.startswith("unittest."):
            name = "::" + case.id()[len(prefix) :].replace(".", "::")
            self.cases.append((os.path.join(self.start, file), name + subtest, outcome))
        else:
            self.cases.append(("", case.id() + subtest, outcome))
