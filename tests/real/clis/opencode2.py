from real.clis import Driver, put, tool_call


class OpenCode2(Driver):
    """It reads version 1's settings too, and so shares that driver's files and variables."""

    command = "opencode"
    is_new = True
    # Its footer shows sooner, but it takes no prompt until it has a model.
    ready = "Sonnet"
    loading_seconds = 2
    quit = "/exit"

    def set_up(self, home, port):
        # Version 2 prefers this key, and version 1 does not know it.
        settings = {"baseURL": f"http://127.0.0.1:{port}/v1", "apiKey": "dummy"}
        layer = {"$schema": "https://opencode.ai/config.json", "providers": {"anthropic": {"settings": settings}}}
        put(home / ".config/opencode/opencode.jsonc", layer)
        return {}

    def write(self, path):
        return tool_call("write", path=str(path), content="pass\n")


DRIVER = OpenCode2()
