"""An editable install names the user's checkout. In a copy or a worktree, its imports must lead there instead."""
import importlib.util
import os
import sys

with open(os.path.join(os.path.dirname(__file__), "..", "moved"), "rb") as file:
    TARGET, *CHECKOUTS = os.fsdecode(file.read()).split("\0")


def moved(path):
    real = os.path.join(os.path.realpath(path), "")
    if not os.path.isabs(path) or "-packages/" in real or real.startswith(os.path.join(TARGET, "")):
        return path
    for checkout in CHECKOUTS:
        if real.startswith(os.path.join(checkout, "")):
            return os.path.normpath(os.path.join(TARGET, os.path.relpath(real, checkout)))
    return path


class MovedFinder:
    """Wraps a finder that an editable install has added."""

    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if not spec or not spec.origin or moved(spec.origin) == spec.origin:
            return spec
        origin = moved(spec.origin)
        return importlib.util.spec_from_file_location(name, origin) if os.path.exists(origin) else None


def redirect():
    own_library = os.path.join(sys.base_prefix, "lib")
    sys.path[:] = [
        moved(path) if os.path.exists(moved(path)) and not path.startswith(own_library) else path for path in sys.path
    ]
    sys.meta_path[:] = [
        MovedFinder(finder) if "editable" in getattr(finder, "__module__", "") else finder for finder in sys.meta_path
    ]
