"""Writes each test's outcome for Loa: as a pytest plugin, or by watching unittest."""
import json
import os
import re

FOLDER = os.path.dirname(os.path.dirname(__file__))
KEEPS_GOING = os.path.exists(os.path.join(FOLDER, "keep-going"))


class Report:
    def __init__(self, runner):
        self.runner, self.cwd, self.tests = runner, os.getcwd(), {}
        self.path = os.path.join(FOLDER, "reports", os.urandom(8).hex() + ".json")
        self.save(complete=False)
        # The tests get the user's own environment, and the runs that they start themselves are not reported.
        with open(os.path.join(FOLDER, "added.json"), encoding="utf-8") as file:
            for name, addition in json.load(file).items():
                rest = os.environ.pop(name, "").replace(addition, "")
                if rest:
                    os.environ[name] = rest
        os.environ["LOA_IN_TESTS"] = "1"

    def add(self, file, name, outcome):
        self.tests.setdefault(name, {"file": file, "name": name})["outcome"] = outcome
        return self.tests[name]

    def save(self, complete):
        report = {"runner": self.runner, "cwd": self.cwd, "complete": complete, "tests": list(self.tests.values())}
        with open(self.path, "w", encoding="utf-8") as file:
            json.dump(report, file)


def add_failed_subtest(test, description):
    # An object's address differs from run to run.
    test.setdefault("failedSubtests", []).append(re.sub(r"0x[0-9a-f]{6,}", "", description))


def pytest_configure(config):
    if "LOA_IN_TESTS" in os.environ:
        return
    if KEEPS_GOING:
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
    config.pluginmanager.register(PytestWatcher(config))


class PytestWatcher:
    def __init__(self, config):
        self.config, self.report, self.finished = config, Report("pytest"), 0

    def add(self, result, outcome):
        name = self.config.cwd_relative_nodeid(result.nodeid)
        # A test has a result for each phase and subtest, and the worst one counts.
        if self.report.tests.get(name, {}).get("outcome") != "failed":
            self.report.add(name.split("::")[0], name, outcome)
        if outcome == "failed" and hasattr(result, "context"):
            add_failed_subtest(self.report.tests[name], result.head_line)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.add(report, "unloaded" if report.failed else "skipped")

    def pytest_runtest_logreport(self, report):
        self.finished += report.when == "teardown"
        if report.failed or report.skipped or (report.passed and report.when == "call"):
            self.add(report, report.outcome)

    def pytest_sessionfinish(self, session, exitstatus):
        # The statuses 2 to 4 stand for an interruption, an internal error and bad usage.
        self.report.save(complete=exitstatus not in (2, 3, 4) and self.finished >= session.testscollected)


def watch_unittest():
    import unittest

    run, start = unittest.TextTestRunner.run, unittest.TextTestResult.startTest

    def reported_run(runner, suite):
        if "LOA_IN_TESTS" in os.environ:
            return run(runner, suite)
        report = Report("unittest")
        if KEEPS_GOING:
            runner.failfast = False

        def add(test, outcome):
            test = getattr(test, "test_case", test)
            name, module = test.id(), type(test).__module__
            # Stand-ins for a module that did not load, and for a fixture that failed, as in "setUpClass (cart.Cart)".
            if module in ("unittest.loader", "unittest.suite"):
                name = getattr(test, "_testMethodName", None) or name.partition("(")[2].rstrip(")")
                module, outcome = name, "unloaded" if outcome == "failed" else outcome
            return report.add(module, name, outcome)

        def reported_start(result, test):
            if result.stream is runner.stream:
                add(test, "passed")
            start(result, test)

        unittest.TextTestResult.startTest = reported_start
        result = run(runner, suite)
        for test, _ in result.skipped + result.expectedFailures:
            add(test, "skipped")
        for test in [test for test, _ in result.failures + result.errors] + result.unexpectedSuccesses:
            entry = add(test, "failed")
            if hasattr(test, "test_case"):
                add_failed_subtest(entry, test.id())
        report.save(complete=not result.shouldStop)
        # A project's own kind of result may have kept its tests out of sight. Then its text is read instead.
        if len(report.tests) < result.testsRun:
            os.remove(report.path)
        del os.environ["LOA_IN_TESTS"]
        return result

    unittest.TextTestRunner.run = reported_run
