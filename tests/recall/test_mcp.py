import json
import subprocess

from support.user import WARMSTART


def test_the_server_answers_and_outlives_bad_requests(user):
    user.seed("stats", "Add statistics to the cache.", reply="The lock made \x1b[31mreads slower.")
    command = [*WARMSTART, "mcp", str(user.project)]
    with subprocess.Popen(command, cwd=user.home, env=user.env, text=True, stdin=-1, stdout=-1) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def call(method, **params):
            send(id=method, method=method, params=params)
            while (answer := json.loads(server.stdout.readline())).get("id") != method:
                assert "error" in answer
            return answer.get("result") or answer

        def tool(which, **arguments):
            result = call("tools/call", name=which, arguments=arguments)
            return result["isError"], result["content"][0]["text"]

        client = {"name": "test", "version": "1"}
        assert call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)["instructions"]
        send(method="notifications/initialized")
        tools = call("tools/list")["tools"]
        assert {one["name"]: one["annotations"]["readOnlyHint"] for one in tools} == {"search": True, "show": True}

        print("{not json", file=server.stdin, flush=True)
        send(id=7, method=3)
        assert "error" in call("no/such")
        assert tool("search", query=["a list"])[0]
        assert "limit is 1,000" in tool("search", query="word " * 300)[1]
        assert "no workstream named" in tool("show", name="unicorn")[1]

        assert "“The lock made reads slower.”" in tool("search", query="why slower")[1]
        assert "Add statistics" in tool("search", file="work.py")[1]
        assert "## Goal" in tool("show", name="stats")[1] and "stats: " in tool("show")[1]
        user.write(user.data / "config.toml", "enabled = false")
        assert "turned off" in tool("show", name="stats")[1]
