"""Plan, run, capture. Until the CLI has started, only cheap modules of the standard library are imported."""
