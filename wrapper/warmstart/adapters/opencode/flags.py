"""OpenCode's command line, as of 1.19.5, with the flags of `run`."""

from warmstart.adapters.arguments import arities

ARITIES = arities(
    none="""
        -c --continue -h --help -v --version -i --interactive --auto --dangerously-skip-permissions --demo --fork --mdns
        --mini --no-replay --print-logs --pure --replay --share --thinking --yolo
    """,
    one="""
        -m --model -s --session -p --password -u --username --agent --attach --command --dir --format --hostname
        --log-level --mdns-domain --port --prompt --replay-limit --title --variant
    """,
    many="-f --file --cors",
)
SCRIPTED = "run"
SUBCOMMANDS = """
    acp agent attach auth completion console db debug export generate github help import mcp models plug plugin pr
    providers serve session stats uninstall upgrade web
""".split()
NO_SESSION_HERE = ("-h", "--help", "-v", "--version", "--attach")
SESSION = ("-s", "--session")
RESUMING = ("-c", "--continue", *SESSION)
