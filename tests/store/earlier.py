"""Stores that released versions wrote. They are never regenerated."""

from pathlib import Path


def plant(user, name):
    """Gives the user the store in the folder of that name."""
    saved = Path(__file__).parent / name
    for path in filter(Path.is_file, saved.rglob("*")):
        content = path.read_bytes() if path.suffix == ".db" else path.read_text().replace("/home/dev", str(user.home))
        user.write(user.home / path.relative_to(saved), content)
    user.sql("UPDATE approvals SET path = replace(path, '/home/dev', ?)", str(user.home))
    user.write(user.project / ".git/warmstart-id", next((saved / "warmstart/store").iterdir()).name)
    user.write(user.project / "SOUL.md", "Be brief.\n")
    return user
