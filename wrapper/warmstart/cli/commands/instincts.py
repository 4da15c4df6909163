from typing import Any

import click

from warmstart.cli import output, scope
from warmstart.store import instincts, workstreams
from warmstart.store.instinct import Evidence, Instinct, injected, rank
from warmstart.store.project import Project


@click.command("instincts")
@output.json_option
def list_instincts(as_json: bool) -> None:
    """List instincts, with their confidence and evidence."""
    project = scope.open_project()
    known = known_instincts(project)
    given = injected([instinct for _, instinct in known])
    rows: list[dict[str, Any]] = [
        {"id": instinct["id"], "text": instinct["text"], "confidence": instinct["confidence"]}
        | {"scope": reach, "injected": instinct in given}
        | {"evidence": [_with_source(project, evidence) for evidence in instinct["evidence"]]}
        for reach, instinct in known
    ]
    if as_json:
        output.as_json(rows)
    elif not rows:
        output.note('No instincts yet. Tell your agent "from now on, …", or run:  agent remember TEXT')
    else:
        lines = []
        for row in rows:
            reach = f"{row['scope']}, injected" if row["injected"] else row["scope"]
            lines.append(f"## {row['id']}  {row['confidence']:.2f}  {reach}: {row['text']}")
            for item in row["evidence"]:
                place = f" in {item['workstream']}" if item["workstream"] else ""
                lines.append(f"- {item['at'][:10]} {item['kind']}{place}: {item['text']}")
        output.markdown("\n".join(lines))


def _with_source(project: Project, evidence: Evidence) -> dict[str, Any]:
    owner = workstreams.owner_of(project.folder, evidence["session"])
    return {**evidence, "at": output.iso(evidence["at"]), "workstream": owner.name if owner else ""}


def known_instincts(project: Project) -> list[tuple[str, Instinct]]:
    """Each with its reach, the surest first."""
    found = instincts.with_reach(project.folder, project.home.data)
    return sorted((pair for pair in found if pair[1]["confidence"]), key=lambda pair: rank(pair[1]))
