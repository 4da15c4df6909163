"""Documents, locks, subprocesses, git and the error log. Knows nothing of what the files hold."""
