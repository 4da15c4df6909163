"""Draws the README's picture from a run of both real CLIs in tmux. The models' words are scripted."""

import re
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tests.support.user import REPOSITORY, until

sys.path.append(str(REPOSITORY / "tests"))
from real.world import World

WIDTH = 112


class Pane:
    def __init__(self, world):
        self.world = world
        self.tmux("new", "-d", "-x", str(WIDTH), "-y", "60", "env PS1='$ ' bash --norc")
        until(lambda: "$" in self.tmux("capture-pane", "-p"))

    def tmux(self, *args):
        return self.world.run("tmux", "-u", "-S", str(self.world.home / "tmux"), *args)

    def type(self, text, then):
        self.tmux("send-keys", "-l", text)
        time.sleep(1)
        self.tmux("send-keys", "Enter")
        until(lambda: then in self.tmux("capture-pane", "-p"))
        time.sleep(1)


def record(world):
    world.start("codex").quit()  # Codex asks about the hook only at its first start.
    pane = Pane(world)
    try:
        write = {"name": "Write", "input": {"file_path": f"{world.project}/cookies.py", "content": "pass\n"}}
        verdict = "Signing works. I tried itsdangerous 1.x, but it cannot rotate keys. Key rotation is left."
        world.apis["claude"].turns += [{"tools": [write]}, {"text": verdict}]
        pane.type("claude", then="❯")
        pane.type("Move login to signed cookies. Do not touch billing/.", then="Key rotation")
        pane.type("/exit", then="saved")
        pane.type("agent alias auth", then="is now")
        pane.type("agent show", then="History:")
        world.apis["codex"].turns += [{"text": "Started."}, {"status": 429, "error": {"type": "usage_limit_reached"}}]
        pane.type("codex", then="Ask Codex")
        pane.type("Carry on.", then="Started")
        pane.type("Now add key rotation.", then="limit")
        pane.type("/quit", then="Usage limit reached")
        return pane.tmux("capture-pane", "-p", "-e")
    finally:
        pane.tmux("kill-server")


with tempfile.TemporaryDirectory(dir="/var/tmp") as root:
    world = World(Path(root).resolve(), REPOSITORY / ".cache/clis/node_modules/.bin")
    try:
        screen = record(world).replace(str(world.home), "/home/dev")
    finally:
        world.close()
console = Console(record=True, width=WIDTH)
text = Text.from_ansi(screen.rstrip())
text.highlight_regex(r"(?m)^warmstart: .*", "green")
console.print(text)
# Without the web font, which a README's picture may not load.
picture = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="warmstart"), flags=re.DOTALL)
(REPOSITORY / "docs/relay.svg").write_text(picture)
