import shutil
import sys

from support.user import REPOSITORY, TASK, write_script

ADAPTER = """
import glob, os
from warmstart.adapters.contract import Adapter
from warmstart.adapters.contract import CommandLine
from warmstart.adapters.contract import Invocation

class Quill(Adapter):
    name, title, install_hint = "quill", "Quill", "get quill"

    def classify(self, args, program):
        return Invocation("other" if args else "session")

    def inject(self, args, program, injection):
        return CommandLine([injection.system])

    def logs_folder(self):
        return os.path.expanduser("~/.quill")

    def transcripts(self, trail):
        return [path for path in glob.glob(f"{trail.logs}/*") if trail.marker in path]

ADAPTER = Quill()
"""
READER = """
from warmstart.adapters.readers import Head
from warmstart.adapters.readers import Reader
from warmstart.handoff.events import Prompt

VERSION, Record = 1, dict

def recognise(records):
    return next((Head(record["quill"]) for record in records if "quill" in record), None)

class LogReader(Reader):
    def read(self, records):
        for record in records:
            self.understood = True
            yield Prompt(self.at(record["time"]), record["said"])
"""
PROGRAM = """#!/bin/sh
echo "$1"
mkdir -p ~/.quill; id=$(echo "$1" | head -n 1 | cut -d '"' -f 2)
echo '{"quill": "1", "time": "2099-01-01T00:00:00Z", "said": "Never use MD5."}' >~/.quill/"$id"
"""


def test_a_third_cli_needs_only_an_adapter(newcomer):
    package = shutil.copytree(REPOSITORY / "wrapper/warmstart", newcomer.home / "fork/warmstart")
    for name, text in {"__init__": "", "adapter": ADAPTER, "reader": READER}.items():
        newcomer.write(package / f"adapters/quill/{name}.py", text)
    write_script(newcomer.real / "quill", PROGRAM)
    newcomer.run(sys.executable, "-m", "warmstart", "setup", "--no-modify-path", PYTHONPATH=str(package.parent))
    newcomer.work("claude", TASK)

    quill = newcomer.spawn("quill-review")

    assert quill.end() == 0 and "Do not touch billing/." in quill.screen and "Mode: review" in quill.screen
    briefing = newcomer.peek("codex").briefing
    assert "Never use MD5." in briefing and "From Quill" in briefing
