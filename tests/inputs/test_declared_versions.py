"""What the code imports is declared, and what is declared is pinned."""

import ast
import importlib.metadata
import sys
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
AS_PINNED = sys.platform == "linux" and sys.version_info[:2] == (3, 11)  # elsewhere, packages need others
DISTRIBUTED_AS = {"pyspiel": "open-spiel", "distributed": "dask"}


def test_every_import_is_declared():
    imported = set()
    for file in (*ROOT.glob("sim/**/*.py"), *ROOT.glob("policies/**/*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    outside = imported - sys.stdlib_module_names - {"sim", "policies", "annotationlib"}  # in Python from 3.14
    needs = [*PROJECT["dependencies"], *EXTRAS["cluster"], *EXTRAS["openspiel"]]
    declared = {canonicalize_name(Requirement(need).name) for need in needs}
    assert {canonicalize_name(DISTRIBUTED_AS.get(name, name)) for name in outside} - declared == set()


def test_all_that_the_dev_install_needs_is_pinned_within_its_bounds():
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    pins = {canonicalize_name(name): version for name, version in (line.split(";")[0].split("==") for line in lines)}
    wanted = [*PROJECT["dependencies"], *EXTRAS["dev"], *EXTRAS["cluster"], *EXTRAS["openspiel"]]
    waiting, seen = [Requirement(need) for need in wanted], set()
    while waiting:
        need = waiting.pop()
        name = canonicalize_name(need.name)
        if name in ("boardsim", "setuptools") or (name not in pins and need.marker and not AS_PINNED):
            continue
        assert name in pins, "run: make pins"
        assert need.specifier.contains(pins[name], prereleases=True), need
        for extra in {"", *need.extras}:
            if (name, extra) not in seen and importlib.metadata.version(name) == pins[name]:
                seen.add((name, extra))
                further = map(Requirement, importlib.metadata.requires(name) or ())
                waiting += [each for each in further if not each.marker or each.marker.evaluate({"extra": extra})]
