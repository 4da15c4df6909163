# Puts the shims first on PATH, and again before each command, since a version manager may have put its own in front.
function warmstart_first_on_path --on-event fish_preexec
    test "$PATH[1]" = @BIN@; and return
    while set -l index (contains --index -- @BIN@ $PATH)
        set -e PATH[$index]
    end
    set -gx PATH @BIN@ $PATH
end
warmstart_first_on_path

function warmstart_complete
    set -l words (commandline -opc)
    set -l line (string join ' ' -- (string escape -- $words) (commandline -ct))
    env COMP_WORDS="$line" COMP_CWORD=(count $words) _WARMSTART_COMPLETE=bash_complete @BIN@/warmstart |
        string replace --filter --regex '^plain,' ''
end
if status is-interactive
    for name in @COMMANDS@
        complete -c $name -e
        complete -c $name -f -a '(warmstart_complete)'
        complete -c $name -F -n '__fish_seen_subcommand_from extract import'
    end
end
