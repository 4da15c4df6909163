"""A module for each command. Their names are known here without importing any."""

# In the order of the help.
COMMANDS = """
    list show log search alias switch done move rm edit note refine undo erase remember instincts forget learn
    extract import export push pull trust mcp setup doctor
""".split()


def module_of(command: str) -> str:
    """`list` and `import` mean something to Python, so their modules end in an underscore."""
    return f"{__name__}.{command}{'_' * (command in ('list', 'import'))}"
