"""A rendered handoff's lines by section, for reports. Cheap to import, unlike the parser."""

from warmstart.handoff.markdown.page import SECTIONS

FIELDS = list(SECTIONS.values())


def sections_of(text: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {field: [] for field in FIELDS}
    for block in text.split("\n## ")[1:]:
        heading, *lines = block.split("\n")
        sections[SECTIONS[heading]] = [line[2:] for line in lines if line.startswith("- ")]
    return sections
