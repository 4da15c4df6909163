"""Points OpenCode and Gemini CLI at scripted APIs. Each function returns the variables that its CLI needs."""

import json

OWN_INSTRUCTIONS = "MY-OWN-INSTRUCTIONS"
GEMINI_POLICY = '[[rule]]\ntoolName = ["write_file", "run_shell_command"]\ndecision = "allow"\npriority = 100\n'


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def set_up_opencode(home, port):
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


def set_up_gemini(home, port):
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "tools": {"useRipgrep": False},
    }
    put(home / ".gemini/settings.json", settings)
    put(home / ".gemini/GEMINI.md", OWN_INSTRUCTIONS)
    put(home / ".gemini/policies/tests.toml", GEMINI_POLICY)
    return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{port}"}
