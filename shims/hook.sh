# shellcheck shell=sh
# What a CLI's hook runs. It always succeeds, since a failure would be shown in the user's session.

[ "${WARMSTART_LAUNCH-}" ] && (warmstart_exec hook @CLI@ "$@") 2>/dev/null
exit 0
