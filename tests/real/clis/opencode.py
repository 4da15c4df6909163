from real.clis import OWN_INSTRUCTIONS, Driver, put, tool_call


class OpenCode(Driver):
    command = "opencode"
    ready = r"ctrl\+p"
    loading_seconds = 3

    def set_up(self, home, port):
        folder = home / ".config/opencode"
        config = {
            "$schema": "https://opencode.ai/config.json",
            "enabled_providers": ["anthropic"],
            "model": "anthropic/claude-sonnet-4-5",
            "provider": {"anthropic": {"options": {"baseURL": f"http://127.0.0.1:{port}/v1", "apiKey": "dummy"}}},
            "share": "disabled",
        }
        put(folder / "opencode.json", config)
        put(folder / "AGENTS.md", OWN_INSTRUCTIONS)
        # As after its first start with a network.
        put(folder / "package-lock.json", {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}})
        (folder / "node_modules").mkdir()
        (home / "tmp").mkdir()
        features = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in features} | {
            "npm_config_offline": "true",
            "TMPDIR": f"{home}/tmp",
        }

    def write(self, path):
        return tool_call("write", filePath=str(path), content="pass\n")


DRIVER = OpenCode()
