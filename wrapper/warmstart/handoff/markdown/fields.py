"""A rendered handoff's lines by section, for reports. Cheap to import, unlike the parser."""

from warmstart.handoff.markdown.page import SECTIONS

FIELDS = list(SECTIONS.values())


def sections_of(text: str) -> dict[str, list[str]]:
    """Each entry is on one line."""
    sections: dict[str, list[str]] = {field: [] for field in FIELDS}
    for block in text.split("\n## ")[1:]:
        heading, *lines = block.split("\n")
        entries = sections[SECTIONS[heading]]
        for line in lines:
            if line.startswith("- "):
                entries.append(line[2:])
            elif line.startswith("  ") and entries:
                entries[-1] += f" {line[2:]}"
    return sections
