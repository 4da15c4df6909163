"""The commands, known without importing any."""

# Each command's module in this package, in the order of the help.
COMMANDS = {
    "list": "listing",
    "show": "show",
    "log": "history",
    "search": "search",
    "alias": "naming",
    "rm": "naming",
    "edit": "edit",
    "note": "note",
    "refine": "refine",
    "undo": "note",
    "remember": "instincts",
    "instincts": "instincts",
    "forget": "instincts",
    "extract": "extract",
    "import": "importing",
    "export": "export",
    "trust": "trust",
    "setup": "setup",
    "doctor": "doctor",
}
