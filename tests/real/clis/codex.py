from real import openai_api
from real.clis import Driver, put

CONFIG = """\
model_provider = "mock"
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"
analytics.enabled = false
features = {{ plugins = false, daemon_updates = false }}
[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"""


class Codex(Driver):
    command = "codex"
    ready = "state=(idle|working)"

    def api(self, log):
        return openai_api.MockServer(0, [], log)

    def set_up(self, home, port):
        put(home / ".codex/config.toml", CONFIG.format(port=port))
        return {"MOCK_API_KEY": "dummy"}

    def trust(self, home, folders):
        with (home / ".codex/config.toml").open("a", encoding="utf-8") as config:
            config.write(f'[projects."{folders[-1]}"]\ntrust_level = "trusted"\n')

    def write(self, path):
        return {"calls": [{"patch": f"*** Begin Patch\n*** Add File: {path.name}\n+pass\n*** End Patch"}]}


DRIVER = Codex()
