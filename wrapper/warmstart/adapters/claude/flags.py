"""Claude Code's command line, as of 2.1.358, hidden flags included."""

from warmstart.adapters.arguments import arities

ARITIES = arities(
    none="""
        -c --continue -h --help -p --print -v --version --allow-account-switch --allow-dangerously-skip-permissions
        --await-claim --await-initialize --ax-screen-reader --background --bare --bg --brief --chrome
        --dangerously-skip-permissions --debug-to-stderr --deep-link-origin --desktop --disable-slash-commands
        --enable-auth-status --enable-auto-mode --exclude-dynamic-system-prompt-sections --fork-session
        --forward-subagent-text --host-auth-is-org-sign-in --ide --include-hook-events --include-partial-messages
        --include-unsupported-models --init --init-only --maintenance --no-chrome --no-session-persistence
        --plan-mode-required --replay-user-messages --reply-on-resume --restricted --safe-mode --session-mirror
        --strict-mcp-config --tmux --verbose
    """,
    one="""
        -n --name --advisor --agent --agent-color --agent-id --agent-name --agent-type --agents
        --append-subagent-system-prompt --append-subagent-system-prompt-file --append-system-prompt
        --append-system-prompt-file --attach-serve --autocompact --client-data-url --correlation-id --debug-file
        --deep-link-cwd-b64 --deep-link-last-fetch --deep-link-repo --effort --environment --fallback-model --fast-mode
        --forward-home-settings --inherit-permission-mode --initialize-fields --input-format --instruction-dirs
        --json-schema --launch-model-request --lead-shell-folder --lead-verify-key --managed-settings --max-budget-usd
        --max-thinking-tokens --max-turns --messaging-socket-path --metadata --model --on-branch --output-format
        --parent-session-id --permission-mode --permission-prompt-tool --permission-prompts --plan-mode-instructions
        --plugin-dir --plugin-dir-no-mcp --plugin-url --pool --prefill --prefill-b64 --proactivity --project-config-root
        --ref --remote-control-session-name-prefix --resume-drops-turn --resume-session-at --rewind-files
        --runner-declares --sdk-url --session-began-as-copy --session-id --setting-sources --settings --system-prompt
        --system-prompt-file --system-prompt-snapshot --task-budget --team-name --teammate-mode --thinking
        --thinking-display --tree-ready-file --watch-artifact --watch-artifact-no-autoreact --workload
    """,
    optional="""
        -d --debug -r --resume -w --worktree --cloud --from-pr --prompt-suggestions --rc --remote --remote-control
        --teleport
    """,
    many="""
        --add-dir --allowed-tools --allowedTools --betas --channels --checkout-stand-in
        --dangerously-load-development-channels --disallowed-tools --disallowedTools --file --mcp-config --tools
    """,
)
SUBCOMMANDS = """
    accept-program agents attach auth auto-mode bridge daemon doctor gateway import install kill logs mcp plugin plugins
    project purge rc remote remote-control respawn rm sandbox self-hosted-runner setup-token stop sync ultrareview
    update upgrade
""".split()

# These print something, or run the session somewhere that we cannot follow.
NO_SESSION_HERE = """
    -h --help -v --version --background --bg --cloud --desktop --init-only --remote --rewind-files --sdk-url --teleport
    --tmux
""".split()
RESUMING = ("-c", "--continue", "-r", "--resume", "--from-pr")
NO_HOOKS = ("--bare", "--safe-mode")
APPEND_FILE = "--append-system-prompt-file"
APPEND_TEXT = "--append-system-prompt"
WORKTREE = ("-w", "--worktree")
