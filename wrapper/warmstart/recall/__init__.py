"""Looking up the past, for the command line and for MCP clients."""
