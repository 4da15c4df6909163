from real.clis import Driver, put, tool_call

KEY_END = "0" * 20


class Claude(Driver):
    command = "claude"
    ready = "❯"
    quit = "/exit"

    def set_up(self, home, port):
        permissions = {"disableAutoMode": "disable", "allow": ["Bash", "Write", "Edit"]}
        put(home / ".claude/settings.json", {"permissions": permissions})
        return {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
            "ANTHROPIC_API_KEY": f"dummy-{KEY_END}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def trust(self, home, folders):
        state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY_END]}}
        put(
            home / ".claude.json",
            state | {"projects": {folder: {"hasTrustDialogAccepted": True} for folder in folders}},
        )

    def write(self, path):
        return tool_call("Write", file_path=str(path), content="pass\n")


DRIVER = Claude()
