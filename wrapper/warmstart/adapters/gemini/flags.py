"""Gemini CLI's command line, as of 0.72.0."""

from warmstart.adapters.arguments import arities

ARITIES = arities(
    none="""
        -d --debug -h --help -l --list-extensions -s --sandbox -v --version -y --yolo --accept-raw-output-risk --acp
        --experimental-acp --ignore-env --list-models --list-sessions --raw-output --screen-reader --skip-trust
    """,
    one="""
        -e --extensions -i --prompt-interactive -m --model -o --output-format -p --prompt --admin-policy
        --allowed-mcp-server-names --allowed-tools --approval-mode --delete-session --fake-responses
        --fake-responses-non-strict --include-directories --policy --record-responses --session-file --session-id
    """,
    optional="-r --resume -w --worktree",
)
SUBCOMMANDS = "extension extensions gemma hook hooks mcp models skill skills".split()
NO_SESSION_HERE = """
    -h --help -l --list-extensions -v --version --acp --delete-session --experimental-acp --list-models --list-sessions
""".split()
RESUME = ("-r", "--resume")
RESUMING = (*RESUME, "--session-file")
SCRIPTED = ("-p", "--prompt")
FIRST_MESSAGE = ("-i", "--prompt-interactive")
