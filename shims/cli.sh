# shellcheck shell=sh disable=SC3013
# Stands in for a CLI. It finds the real one by itself, so that the CLI starts even if our Python does not.

warmstart_cli=@CLI@
warmstart_mode=@MODE@

# Another tool's shim may skip only itself on PATH, and so call us back. WARMSTART_SHIM_TRIED lists the programs that
# we have run. One is passed over if it came back in the same process, or twice; a CLI that runs its own name once,
# for a tool call, is no loop.
warmstart_came_back() {
    case ${WARMSTART_SHIM_TRIED-} in
        *"<$1>"*"<$1>"*) return 0 ;;
        *"<$1>"*) [ "${WARMSTART_SHIM_PID-}" = $$ ] ;;
        *) return 1 ;;
    esac
}

warmstart_real=
warmstart_rest=$PATH:
while [ "$warmstart_rest" ]; do
    warmstart_folder=${warmstart_rest%%:*}
    warmstart_rest=${warmstart_rest#*:}
    warmstart_file=${warmstart_folder:-.}/$warmstart_cli
    if [ ! -f "$warmstart_file" ] || [ ! -x "$warmstart_file" ] || [ -e "$warmstart_folder/.warmstart-shims" ] ||
        [ "$warmstart_file" -ef @BIN@/"$warmstart_cli" ] || [ "$warmstart_file" -ef "$0" ] ||
        [ "$warmstart_file" -ef "$warmstart_real" ] || warmstart_came_back "$warmstart_file"; then
        continue
    fi
    if [ "$warmstart_real" ]; then
        # Only with a second program on PATH can the first be such a shim.
        export WARMSTART_SHIM_TRIED="${WARMSTART_SHIM_TRIED-}<$warmstart_real>" WARMSTART_SHIM_PID=$$
        break
    fi
    warmstart_real=$warmstart_file
done

if [ ! "$warmstart_real" ]; then
    printf 'warmstart: %s is not installed, or not on PATH\n  Install it:  %s\n' "$warmstart_cli" @INSTALL_HINT@ >&2
    exit 127
fi

case ${WARMSTART-} in
    [Oo][Ff][Ff] | 0 | [Ff][Aa][Ll][Ss][Ee] | [Nn][Oo]) exec "$warmstart_real" "$@" ;;
esac

if [ "$warmstart_mode" ] || { [ -t 0 ] && [ -t 1 ]; }; then
    warmstart_python_works && warmstart_exec cli "$warmstart_cli" "$warmstart_real" "$warmstart_mode" "$@"
    [ -t 2 ] && echo "warmstart: its Python does not start, so starting without it. Run install.sh again." >&2
fi
exec "$warmstart_real" "$@"
