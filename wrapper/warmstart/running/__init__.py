"""What goes on beside a running CLI: its hooks, the watcher that captures it, and a switch at a usage limit."""
