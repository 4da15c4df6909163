from real.clis import OWN_INSTRUCTIONS, Driver, put, tool_call

MODEL = "claude-sonnet-4-5"


class Qwen(Driver):
    command = "qwen"
    is_new = True
    ready = "Type your message"
    loading_seconds = 3
    paste_seconds = 1

    def set_up(self, home, port):
        provider = {"id": MODEL, "envKey": "QWEN_TEST_KEY", "baseUrl": f"http://127.0.0.1:{port}"}
        settings = {
            "$version": 4,
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "anthropic"}},
            "modelProviders": {"anthropic": [provider]},
            "model": {"name": MODEL},
            "env": {"QWEN_TEST_KEY": "dummy"},
            "ui": {"enableFollowupSuggestions": False},
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False, "enableAutoSkill": False},
            "tools": {"approvalMode": "default"},
            "permissions": {"allow": ["write_file"]},
        }
        put(home / ".qwen/settings.json", settings)
        put(home / ".qwen/QWEN.md", OWN_INSTRUCTIONS)
        return {}

    def write(self, path):
        return tool_call("write_file", file_path=str(path), content="pass\n")


DRIVER = Qwen()
