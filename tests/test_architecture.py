import ast
import graphlib
import re

from support.user import REPOSITORY
from warmstart import adapters

PACKAGE = REPOSITORY / "wrapper/warmstart"
# Each may import only from those before it.
LAYERS = """
    errors messages home launcher text handoff system settings adapters store capture recall actions briefing sharing
    running install doctor cli boot __main__
""".split()
MODULES = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}


# These run before the CLI starts. What they import inside a function is for another process, or for a rare case.
LAUNCH_PATH = re.compile(r"launcher\.|home$|adapters\.[\w.]+\.(spec|config)$")


def imports(module):
    tree = ast.parse(MODULES[module].read_text())
    for node in tree.body if LAUNCH_PATH.match(module) else ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("warmstart"):
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removeprefix("warmstart.")
                yield name if name in MODULES or "." not in name else name.rpartition(".")[0]


def test_the_launcher_is_small_and_alone_in_avoiding_imports():
    avoiding = {module for module, path in MODULES.items() if "TYPE_CHECKING = False" in path.read_text()}

    assert len(list(PACKAGE.glob("launcher/*.py"))) <= 15
    assert {module for module in avoiding if not LAUNCH_PATH.match(module)} == {
        "adapters.__init__",
        "adapters.loose_json",
    }


def test_imports_run_one_way():
    # The launcher finds a CLI's spec through `adapters`, whose `__init__` imports nothing else of it.
    graph = {module: set(imports(module)) - {"adapters"} for module in MODULES}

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
    name = re.compile(f"(?i)(?<![a-z])(?:{'|'.join(adapters.names())})(?![a-z])")

    assert [path.name for path in paths if name.search(path.read_text())] == []
