# shellcheck shell=bash

# Last among the prompt's commands. Version managers add theirs in front. The test is for a child shell that inherits
# an exported PROMPT_COMMAND without our function.
case ${PROMPT_COMMAND[*]-} in
    *warmstart_first_on_path*) ;;
    *) PROMPT_COMMAND="${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}\${warmstart_hooked:+warmstart_first_on_path}" ;;
esac
# shellcheck disable=SC2034  # PROMPT_COMMAND reads it.
warmstart_hooked=1

# click's own script needs bash 4.4, and macOS has 3.2.
warmstart_complete() {
    local line
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in plain,*) COMPREPLY+=("${line#plain,}") ;; esac
    done < <(env COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD="$COMP_CWORD" _WARMSTART_COMPLETE=bash_complete @BIN@/warmstart)
}
complete -o default -F warmstart_complete @COMMANDS@
