"""Git's side of a push or a pull: hooks, passwords, and remotes that refuse or hang."""

import base64
import http.server
import os
import subprocess
import threading

import pytest

from support.user import until, write_script
from warmstart.errors import WarmstartError
from warmstart.home import Home
from warmstart.sharing import remote
from warmstart.store.project import Project

# As pre-commit does on a push: it runs fixers over the files, and fails without its config unless told not to.
FIXER = """#!/bin/sh
echo "checked $(git ls-files | wc -l | tr -d ' ') files"
for file in $(git ls-files) *.py; do [ ! -f "$file" ] || echo fixed >>"$file"; done
[ -f .pre-commit-config.yaml ] || [ -n "$PRE_COMMIT_ALLOW_NO_CONFIG" ]
"""


@pytest.fixture
def ana(people):
    people[0].seed("auth")
    return people[0]


def test_a_pre_push_hook_is_heard_and_changes_no_file(ana):
    ana.write(ana.project / "work.py", "pass\n")
    ana.git("add", "work.py")
    write_script(ana.project / ".git/hooks/pre-push", FIXER)

    assert "checked 0 files" in ana.push()

    assert (ana.project / "work.py").read_text() == "pass\n" and ana.git("status", "-s") == "A  work.py"


def test_a_hook_that_refuses_stops_the_push_until_the_user_skips_it(ana):
    write_script(ana.project / ".git/hooks/pre-push", "#!/bin/sh\necho Not on a Friday; exit 1\n")

    refusal = ana.refused("push", "-y", status=1)

    assert "Not on a Friday" in refusal and "--no-verify" in refusal and not ana.on_remote()
    ana.push("--no-verify")
    assert "billing" in ana.on_remote()


def test_no_remote_no_permission_and_no_connection_are_named(ana):
    write_script(ana.origin / "hooks/pre-receive", "#!/bin/sh\necho Read-only >&2; exit 1\n")
    refusal = ana.refused("push", "--yes", status=1)
    assert "Read-only" in refusal and "agent export" in refusal and not ana.on_remote()
    assert '"origin"' in ana.refused("pull", "--remote", "orign")
    ana.git("remote", "set-url", "origin", ana.home / "gone")
    assert "gone" in ana.refused("pull", status=1)
    ana.git("remote", "remove", "origin")
    assert "no remote" in ana.refused("push", status=1)
    assert "not a git repository" in ana.refused("pull", status=1, cwd=ana.home)


def test_a_remote_that_hangs_is_given_up_and_leaves_no_process(ana, monkeypatch):
    ana.git("remote", "set-url", "origin", "ssh://localhost/shop.git")
    ana.git("config", "core.sshCommand", "sleep 600; :")
    for name, value in ana.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(remote, "_patience", lambda: 0.5)

    with (
        remote.opened(Project(Home("", ""), str(ana.project)).checkout, "", for_pushing=True) as opened,
        pytest.raises(WarmstartError, match="did not end"),
    ):
        opened.tips()

    until(lambda: not [process for process in ana.processes() if process.name() == "sleep"])


def test_a_pull_leaves_the_repository_sound_where_fetches_use_a_bundle(people, tmp_path):
    ana, ben, _ = people
    ana.commit()
    ana.git("bundle", "create", "-q", tmp_path / "main.bundle", "main")
    ana.write(tmp_path / "list", '[bundle]\nversion = 1\nmode = all\nheuristic = creationToken\n[bundle "a"]\n')
    with (tmp_path / "list").open("a") as listing:
        listing.write(f"uri = file://{tmp_path}/main.bundle\ncreationToken = 1\n")
    ben.git("config", "fetch.bundleURI", f"file://{tmp_path}/list")
    ana.seed("auth")
    ana.push()

    ben.pull()

    assert ben.run("git", "fsck", status=None).returncode == 0 and "bundles" not in ben.git("for-each-ref")


class GuardedGit(http.server.BaseHTTPRequestHandler):
    """Git over HTTP, for one user with a password."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Authorization") != "Basic " + base64.b64encode(b"dummy:dummy").decode():
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        env = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command, "REMOTE_USER": "ana"}
        env |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "PATH": os.environ["PATH"]}
        env |= {"GIT_PROJECT_ROOT": self.server.root, "GIT_HTTP_EXPORT_ALL": "1"}
        done = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True, check=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

    def do_POST(self):
        self.do_GET()


def test_a_password_is_asked_for_once_and_not_kept(people):
    ana, ben, _ = people
    ben.seed("auth")
    ben.push()
    ana.pull()
    ana.agent("note", "next", "Write the docs.")
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), GuardedGit)
    server.root = str(ana.origin.parent)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    ana.git("remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/origin.git")
    asker = write_script(ana.home / "ask", '#!/bin/sh\necho "$1" >>"$HOME/asked"\necho dummy\n')

    ana.agent("push", "auth", "-y", GIT_ASKPASS=str(asker))

    server.shutdown()
    server.server_close()
    assert (ana.home / "asked").read_text().count("Password") == 1 and "Write the docs." in ana.on_remote()
    until(lambda: not ana.processes())
