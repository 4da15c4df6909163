warmstart_complete() {
    local -a lines names
    lines=("${(@f)$(COMP_WORDS="${words[*]}" COMP_CWORD=$((CURRENT - 1)) _WARMSTART_COMPLETE=bash_complete @BIN@/warmstart)}")
    names=(${${(M)lines:#plain,*}#plain,})
    if (( $#names )); then compadd -a names; else _files; fi
}

# At a prompt, since compinit may be loaded after us.
warmstart_at_prompt() {
    if (( $+functions[compdef] )) && [[ ${_comps[warmstart]-} != warmstart_complete ]]; then
        compdef warmstart_complete @COMMANDS@
    fi
}
# Before each command, since a version manager changes PATH in a prompt hook of its own.
warmstart_before_command() { warmstart_first_on_path || : }

typeset -ga precmd_functions preexec_functions
precmd_functions=(${precmd_functions:#warmstart_at_prompt} warmstart_at_prompt)
preexec_functions=(${preexec_functions:#warmstart_before_command} warmstart_before_command)
