"""Codex's command line, as of 0.177.3."""

from warmstart.launcher.arguments import arities

ARITIES = arities(
    none="""
        -h --help -V --version --all --approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox
        --dangerously-bypass-hook-trust --ephemeral --experimental-json --full-auto --ignore-rules --ignore-user-config
        --include-non-interactive --json --last --no-alt-screen --no-daemon --not-so-yolo --oss --search
        --skip-git-repo-check --strict-config --trust --uncommitted --worktree --yolo
    """,
    one="""
        -a --ask-for-approval -c --config -C --cd -m --model -o --output-last-message -p --profile -s --sandbox
        --add-dir --base --color --commit --cyber-access-program --disable --enable --env --local-provider
        --output-schema --remote --remote-auth-token-env --thread-source --title
    """,
    many="-i --image",
)
IN_SCRIPTED_RESUME = arities(one="-i --image")
SCRIPTED = ("exec", "e")
RESUMING = ("resume", "fork")
OTHER_SUBCOMMANDS = """
    agents app-server archive completion debug delete doctor exec-server execpolicy features git-credential help login
    logout mcp migrate-nfs-db migrate-rollouts plugin queue remote-control responses-api-proxy review sandbox tcp-tunnel
    unarchive update
""".split()

# These print something, or run the session on a server that would drop our instructions.
NO_SESSION_HERE = ("-h", "--help", "-V", "--version", "--cloud", "--remote")
CONFIG = ("-c", "--config")
DIRECTORY = ("-C", "--cd")
PROFILE = ("-p", "--profile")
