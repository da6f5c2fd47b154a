"""Python loads this from PYTHONPATH while a check runs. It leads imports into the code under test, and reports on unittest."""
import os
import sys


def _start():
    import importlib.machinery
    import importlib.util

    here = os.path.dirname(__file__)
    others = [path for path in sys.path if path != here]
    shadowed = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if shadowed:
        shadowed.loader.exec_module(importlib.util.module_from_spec(shadowed))

    if os.path.exists(os.path.join(here, "..", "moved")):
        import loa_imports

        loa_imports.redirect()

    with open("/proc/self/cmdline", "rb") as file:
        words = [os.path.basename(word) for word in file.read().split(b"\0")]
    if any(word.endswith((b"unittest", b"test.py", b"tests.py", b"manage.py")) or word.startswith(b"test") for word in words):
        import loa_report

        loa_report.watch_unittest()


if sys.version_info >= (3, 6):
    _start()
