"""Cuts a text to a size, and marks the cut."""

CUT = "…"


def clipped(text: str, size: int) -> str:
    if len(data := text.encode()) <= size:
        return text
    start = data[: max(size - len(CUT.encode()), 1)].decode(errors="ignore")
    whole_words = start.rpartition(" ")[0]
    return (whole_words if len(whole_words) > len(start) * 0.7 else start) + CUT
