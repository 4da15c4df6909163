from real import gemini_api
from real.clis import OWN_INSTRUCTIONS, Driver, put, tool_call

POLICY = '[[rule]]\ntoolName = ["write_file", "run_shell_command"]\ndecision = "allow"\npriority = 100\n'


class Gemini(Driver):
    command = "gemini"
    ready = "Type your message"
    # It loses what is typed while it is still loading.
    loading_seconds = 8
    paste_seconds = 2

    def api(self, log):
        return gemini_api.MockServer([], log)

    def set_up(self, home, port):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"useRipgrep": False},
        }
        put(home / ".gemini/settings.json", settings)
        put(home / ".gemini/GEMINI.md", OWN_INSTRUCTIONS)
        put(home / ".gemini/policies/tests.toml", POLICY)
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{port}"}

    def trust(self, home, folders):
        put(home / ".gemini/trustedFolders.json", dict.fromkeys(folders, "TRUST_FOLDER"))

    def write(self, path):
        return tool_call("write_file", file_path=str(path), content="pass\n")


DRIVER = Gemini()
