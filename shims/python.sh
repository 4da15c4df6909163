# shellcheck shell=sh
# Setup puts this at the top of each shim, and fills in the words between at-signs.
# Every variable has our prefix, since setting one that the user exports would change the CLI's environment.

warmstart_python=@PYTHON@
warmstart_boot=@BOOT@

# After `exec` there is no way back. Trying Python first would double a launch's cost, so we do that only when one of
# the files that it starts from has changed since the last time.
# shellcheck disable=SC3013  # -ef and -nt are in POSIX.1-2024, and in dash and bash long before.
warmstart_python_works() {
    [ -x "$warmstart_python" ] || return 1
    warmstart_changed=
    [ "$warmstart_python" -ef @REAL_PYTHON@ ] || warmstart_changed=1
    for warmstart_file in "$warmstart_python" "$warmstart_boot" @LANDMARKS@; do
        if [ ! -s "$warmstart_file" ] || [ "$warmstart_file" -nt @MARK@ ]; then warmstart_changed=1; fi
    done
    [ "$warmstart_changed" ] || return 0
    [ "$("$warmstart_python" -I -S "$warmstart_boot" 2>/dev/null </dev/null)" = ready ] || return 1
    { echo >@MARK@; } 2>/dev/null
    return 0
}

warmstart_exec() {
    exec "$warmstart_python" -I -S "$warmstart_boot" @IMPORT_PATH@ @DATA@ @CONFIG@ "${LC_CTYPE+x}${LC_CTYPE-}" "$@"
}
