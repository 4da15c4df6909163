"""A module for each command. What `agent --help` says of them is here, so that it imports none."""

# Each command has a summary, and examples of its arguments.
GROUPS = {
    "Every day": {
        "status": ("What a launch here would continue, and what else is open", ["", "--json"]),
        "list": ("The open work, here or in all projects", ["", "--finished", "--all"]),
        "show": ("Print a handoff", ["", "auth-refactor --field rules", "--briefing"]),
        "search": ("Find what was said or done before", ["why did we drop the lock", "--file src/cache.py"]),
        "note": (
            "Add a line to a handoff, or drop a wrong one",
            ["rule Never log the cookie.", "--to auth-refactor drop billing"],
        ),
    },
    "Organise your work": {
        "alias": ("Name a workstream", ["auth-refactor", "auth-refactor move-login-signed"]),
        "switch": ("Go on in another CLI, as at a usage limit", [""]),
        "done": ("Call a workstream finished", ["", "auth-refactor"]),
        "move": ("Move a session to another workstream", ["--to auth-refactor"]),
        "log": ("A handoff's versions, and its sessions", ["", "auth-refactor --sessions"]),
    },
    "Correct or remove": {
        "edit": ("Correct a handoff in your editor", ["auth-refactor"]),
        "refine": ("Have your CLI's model summarise the latest session", ["auth-refactor"]),
        "undo": ("Take back the last note, edit or refine", ["auth-refactor"]),
        "rm": ("Delete a workstream", ["auth-refactor"]),
        "erase": ("Remove a secret from all that is stored", ["correct horse battery"]),
    },
    "Teach the project": {
        "instincts": ("List what holds for all work here", [""]),
        "remember": ("Add an instinct", ["Run ruff before committing.", "--global Answer in British English."]),
        "forget": ("Remove an instinct", ["ruff"]),
        "learn": ("Have your CLI's model propose instincts", [""]),
        "trust": ("Approve the repository's instruction files", ["", "--revoke"]),
    },
    "Bring in and share": {
        "import": ("Bring in past sessions, or an exported handoff", ["", "--all", "auth.md --to auth-refactor"]),
        "export": ("Print a handoff for a colleague", ["auth-refactor -o auth.md"]),
        "push": ("Put a handoff on the git remote", ["auth-refactor --dry-run", "auth-refactor"]),
        "pull": ("Bring in handoffs from the git remote", [""]),
        "extract": ("Print one transcript's handoff, and store nothing", ["session.jsonl"]),
    },
    "Set up and check": {
        "setup": ("Install the shims; with --remove, take them out", ["", "--remove", "--remove --purge"]),
        "doctor": ("Check the installation and the handoff", [""]),
        "mcp": ("Serve search and show to an editor", ["~/code/shop"]),
    },
}
COMMANDS = {name: about for group in GROUPS.values() for name, about in group.items()}


def module_of(command: str) -> str:
    """`list` and `import` mean something to Python, so their modules end in an underscore."""
    return f"{__name__}.{command}_" if command in ("list", "import") else f"{__name__}.{command}"
