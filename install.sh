#!/bin/sh
# Installs warmstart for this user, in an environment of its own, and sets up the shims. Needs no root.
# Arguments go to `warmstart setup`. PYTHON names the interpreter to use.
set -eu

source_folder=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)

# Prints the interpreter behind a virtualenv or a version manager's shim, either of which may go away.
base_python() {
    "$1" -I -c 'import sys; sys.exit(1) if sys.version_info < (3, 11) else print(sys._base_executable)' 2>/dev/null
}

python=
for candidate in "${PYTHON:-python3}" python3.15 python3.14 python3.13 python3.12 python3.11; do
    python=$(base_python "$candidate") && break
    [ -z "${PYTHON:-}" ] || break
done
if [ -z "$python" ]; then
    echo "warmstart needs Python 3.11 or newer. Install it, or name it: PYTHON=/path/to/python ./install.sh" >&2
    exit 1
fi

case $(uname) in
    Darwin) data=${XDG_DATA_HOME:-$HOME/Library/Application Support}/warmstart ;;
    *) data=${XDG_DATA_HOME:-$HOME/.local/share}/warmstart ;;
esac
data=${WARMSTART_HOME:-$data}
(umask 077 && mkdir -p "$data")

# A new environment each time, so that a failed upgrade leaves the working one alone.
environment=$(mktemp -d "$data/python-XXXXXX")
trap 'rm -rf "$environment"' EXIT
trap 'exit 130' INT TERM

echo "Installing into $environment. This can take a minute."
if ! "$python" -I -m venv "$environment"; then
    echo "Python could not make an environment. On Debian and Ubuntu, install python3-venv." >&2
    exit 1
fi
# From a copy, since a build leaves files behind, and the checkout may be read-only.
mkdir "$environment/source"
(cd "$source_folder" && tar -cf - pyproject.toml README.md LICENSE wrapper contexts shims) |
    tar -xf - -C "$environment/source"
chmod -R u+w "$environment/source"
unset PYTHONPATH PYTHONHOME
PIP_USER=0 "$environment/bin/python" -I -m pip install --quiet --disable-pip-version-check "$environment/source"
rm -rf "$environment/source"

trap - EXIT
"$environment/bin/python" -I -m warmstart setup "$@"

# An open session still needs the environment that it started from. A later upgrade removes it.
running=$("$environment/bin/python" -I -c 'import psutil
for process in psutil.process_iter(["cmdline"]): print(ascii(process.info["cmdline"]))')
for older in "$data"/python-??????; do
    case $running in
        *"/${older##*/}/"*) ;;
        *) [ "$older" = "$environment" ] || rm -rf "$older" ;;
    esac
done
