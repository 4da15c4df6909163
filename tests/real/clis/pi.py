from real.clis import OWN_INSTRUCTIONS, Driver, put, tool_call


class Pi(Driver):
    command = "pi"
    is_new = True
    ready = r"/\d+k"
    loading_seconds = 2

    def set_up(self, home, port):
        folder = home / ".pi/agent"
        provider = {"baseUrl": f"http://127.0.0.1:{port}", "api": "anthropic-messages", "apiKey": "dummy"}
        put(folder / "models.json", {"providers": {"mock": provider | {"models": [{"id": "m"}]}}})
        settings = {"defaultProvider": "mock", "defaultModel": "m", "retry": {"baseDelayMs": 50}}
        put(folder / "settings.json", settings)
        put(folder / "APPEND_SYSTEM.md", OWN_INSTRUCTIONS)
        return {"PI_OFFLINE": "1"}

    def write(self, path):
        return tool_call("write", path=str(path), content="pass\n")


DRIVER = Pi()
