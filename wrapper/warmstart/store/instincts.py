"""A project's instincts in its database."""

from warmstart.store import database
from warmstart.store.instinct import Evidence, Instinct, confidence_from, load_global


def load(project_folder: str) -> list[Instinct]:
    evidence: dict[str, list[Evidence]] = {}
    for row in database.rows(project_folder, "SELECT * FROM evidence ORDER BY rowid"):
        found: Evidence = {"kind": row["kind"], "at": row["at"], "session": row["session"], "text": row["text"]}
        evidence.setdefault(row["instinct"], []).append(found)
    known: list[Instinct] = []
    for row in database.rows(project_folder, "SELECT * FROM instincts ORDER BY rowid"):
        own = evidence.get(row["id"], [])
        known.append(
            {
                "id": row["id"],
                "text": row["text"],
                "confidence": confidence_from(own),
                "evidence": own,
                "forgotten": row["forgotten"],
            }
        )
    return known


def with_reach(project_folder: str, data_folder: str) -> list[tuple[str, Instinct]]:
    """The global ones and the project's, each after "global" or "project"."""
    found = [("global", instinct) for instinct in load_global(data_folder)]
    return found + [("project", instinct) for instinct in load(project_folder)]


def save(project_folder: str, known: list[Instinct]) -> None:
    """Replaces all of them. Needs a transaction."""
    database.change(project_folder, "DELETE FROM instincts")
    for instinct in known:
        values = (instinct["id"], instinct["text"], instinct["forgotten"])
        database.change(project_folder, "INSERT OR REPLACE INTO instincts VALUES (?, ?, ?)", *values)
        for item in instinct["evidence"]:
            found = (instinct["id"], item["kind"], item["at"], item["session"], item["text"])
            database.change(project_folder, "INSERT INTO evidence VALUES (?, ?, ?, ?, ?)", *found)
