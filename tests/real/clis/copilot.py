from real.clis import OWN_INSTRUCTIONS, Driver, put, tool_call


class Copilot(Driver):
    command = "copilot"
    is_new = True
    ready = "commands"
    loading_seconds = 3
    paste_seconds = 1
    quit = "/exit"

    def set_up(self, home, port):
        put(home / ".copilot/copilot-instructions.md", OWN_INSTRUCTIONS)
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"http://127.0.0.1:{port}",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    def trust(self, home, folders):
        put(home / ".copilot/config.json", {"trustedFolders": folders})
        approvals = {"tool_approvals": [{"kind": "write"}]}
        put(home / ".copilot/permissions-config.json", {"locations": dict.fromkeys(folders, approvals)})

    def write(self, path):
        return tool_call("create", path=str(path), file_text="pass\n")


DRIVER = Copilot()
