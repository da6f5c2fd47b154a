"""Prints which file imports which under the current folder, by Python's own parser and finder. No project code is run."""
import ast
import json
import os
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path

ROOTS = [folder for folder in ("src", "lib", ".") if os.path.isdir(folder)]


def find(name, roots):
    """The file of a module, looked up one part at a time so that no package is imported."""
    spec, places = None, roots
    for part in name.split("."):
        spec = PathFinder.find_spec(part, places)
        if spec is None:
            return None
        places = list(spec.submodule_search_locations or [])
    return spec.origin and os.path.relpath(spec.origin)


def imports_of(file):
    # As for a script or a test, the first folder above the file that is no package is on the path.
    top = next((folder for folder in file.parents if not (folder / "__init__.py").exists()), Path("."))
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (find(alias.name, [str(top), *ROOTS]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            roots = ["."] if node.level else [str(top), *ROOTS]
            module = resolve_name("." * node.level + (node.module or ""), ".".join(file.parent.parts))
            yield from (find(f"{module}.{alias.name}", roots) or find(module, roots) for alias in node.names)


files, edges = [], []
for file in sorted(Path(".").rglob("*.py")):
    try:
        targets = set(imports_of(file)) - {None}
    except (SyntaxError, ImportError, ValueError):
        continue  # Test suites hold files that are broken on purpose.
    files.append(str(file))
    edges += [{"from": str(file), "to": target} for target in sorted(targets)]
print(json.dumps({"files": files, "imports": edges}))
