"""A rendered handoff's lines by section, for reports. Cheap to import, unlike the parser."""

FIELDS = ["goal", "rules", "decisions", "progress", "environment", "changed", "next"]


def sections_of(text: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {field: [] for field in FIELDS}
    for block in text.split("\n## ")[1:]:
        heading, *lines = block.split("\n")
        sections[heading.lower()] = [line[2:] for line in lines if line.startswith("- ")]
    return sections
