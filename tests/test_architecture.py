import ast
import graphlib
import re

from support.user import REPOSITORY
from warmstart import adapters

PACKAGE = REPOSITORY / "wrapper/warmstart"
# Each may import only from those before it.
LAYERS = """
    errors messages terminal text handoff home system settings adapters store briefing capture sharing launch install
    doctor cli boot __main__
""".split()
MODULES = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("warmstart"):
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removeprefix("warmstart.")
                yield name if name in MODULES or "." not in name else name.rpartition(".")[0]


def test_imports_run_one_way():
    graph = {module: set(imports(path)) for module, path in MODULES.items()}

    upward = [
        (module, other)
        for module, others in graph.items()
        for other in others
        if LAYERS.index(other.partition(".")[0]) > LAYERS.index(module.partition(".")[0])
    ]

    assert upward == []
    graphlib.TopologicalSorter(graph).prepare()  # Raises on a cycle.


def test_nothing_outside_the_adapters_names_a_cli():
    paths = [path for name, path in MODULES.items() if not name.startswith("adapters.")]
    paths += [*(REPOSITORY / "shims").iterdir(), *(REPOSITORY / "contexts").iterdir()]

    assert [path.name for path in paths if re.search("|".join(adapters.names()), path.read_text(), re.IGNORECASE)] == []
