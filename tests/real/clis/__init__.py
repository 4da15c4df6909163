"""How the tests set up and drive each real CLI. Each module here has one `Driver`, named `DRIVER`."""

import importlib
import json
import pkgutil

from real import anthropic_api

OWN_INSTRUCTIONS = "MY-OWN-INSTRUCTIONS"


class Driver:
    command = ""
    is_new = False
    """It is in the second npm folder, with the newer Node. Two OpenCodes cannot share one folder."""
    ready = ""
    """A pattern for what it shows once it takes a prompt."""
    loading_seconds = 1
    paste_seconds = 0.5
    """An Enter that arrives with the text counts as part of the paste."""
    quit = "/quit"

    def api(self, log):
        return anthropic_api.MockServer([], log)

    def set_up(self, home, port):
        """Points it at the scripted API, and returns the variables that it needs."""
        return {}

    def trust(self, home, folders):
        """Answers its first-run dialogs for these folders."""

    def write(self, path):
        """A scripted turn in which the agent creates a file with its own edit tool."""
        raise NotImplementedError


def drivers():
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return {name: importlib.import_module(f"{__name__}.{name}").DRIVER for name in names}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def tool_call(name, **given):
    return {"tools": [{"name": name, "input": given}]}
