import shutil
import sys

from support.user import REPOSITORY, TASK, write_script

SPEC = """
from warmstart.launcher.arguments import arities
from warmstart.launcher.spec import Spec

class Quill(Spec):
    name, title, install_hint = "quill", "Quill", "get quill"
    arities = arities(one="--notes")
    system_file_flag = "--notes"
    logs_home = "~/.quill"

SPEC = Quill()
"""
READER = """
from warmstart.adapters.readers import Head
from warmstart.adapters.readers import Reader
from warmstart.handoff.events import Prompt

VERSION, Record = 1, dict

def recognise(records):
    return next((Head(record["quill"]) for record in records if "quill" in record), None)

def is_injected(record):
    return "notes" in record

class LogReader(Reader):
    def read(self, records):
        for record in records:
            self.understood = True
            yield Prompt(self.at(record["time"]), record["said"])
"""
PROGRAM = """#!/bin/sh
cat "$2"
mkdir -p ~/.quill; id=$(head -n 1 "$2" | cut -d '"' -f 2)
echo '{"quill": "1", "notes": "'"$id"'", "time": "2099-01-01T00:00:00Z", "said": "Never use MD5."}' >~/.quill/1.jsonl
"""


def test_a_third_cli_needs_only_a_spec_and_a_reader(newcomer):
    package = shutil.copytree(REPOSITORY / "wrapper/warmstart", newcomer.home / "fork/warmstart")
    for name, text in {"__init__": "", "spec": SPEC, "reader": READER}.items():
        newcomer.write(package / f"adapters/quill/{name}.py", text)
    write_script(newcomer.real / "quill", PROGRAM)
    newcomer.run(sys.executable, "-m", "warmstart", "setup", "--no-modify-path", PYTHONPATH=str(package.parent))
    newcomer.work("claude", TASK)

    quill = newcomer.spawn("quill-review")

    assert quill.end() == 0 and "Do not touch billing/." in quill.screen and "Mode: review" in quill.screen
    briefing = newcomer.peek("codex").briefing
    assert "Never use MD5." in briefing and "From Quill" in briefing
