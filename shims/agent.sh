# shellcheck shell=sh
# The `agent` and `warmstart` commands.

warmstart_python_works && warmstart_exec agent @NAME@ "$@"
echo "warmstart: its Python does not start. Run install.sh again; until then, each CLI starts by its own name." >&2
exit 1
