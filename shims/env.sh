# shellcheck shell=bash
# Sourced by sh, bash and zsh. Puts the shims first on PATH, and again at each prompt, since a version manager may
# have put its own folder in front.

warmstart_first_on_path() {
    set -- "$?" @BIN@ ":$PATH:"
    # Once the shims are removed, the shell must forget where it found them.
    [ -e "$2/.warmstart-shims" ] || { hash -r; return "$1"; }
    case $3 in ":$2:"*) return "$1" ;; esac
    while case $3 in *":$2:"*) true ;; *) false ;; esac; do
        set -- "$1" "$2" "${3%%":$2:"*}:${3#*":$2:"}"
    done
    PATH=$2${3%:}
    export PATH
    return "$1"
}
warmstart_first_on_path || :

case $- in
    *i*)
        # shellcheck source=/dev/null
        if [ "${ZSH_VERSION-}" ]; then . @SHELL_FOLDER@/interactive.zsh; fi
        # shellcheck source=/dev/null
        if [ "${BASH_VERSION-}" ]; then . @SHELL_FOLDER@/interactive.bash; fi
        ;;
esac
