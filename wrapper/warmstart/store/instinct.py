"""What an instinct is, and the file of those that hold in every project."""

from typing import Literal, TypedDict

from warmstart.system import documents


class Evidence(TypedDict):
    kind: Literal["remembered", "said", "contradicted"]
    at: float
    session: str
    text: str


class Instinct(TypedDict):
    id: str
    text: str
    confidence: float
    evidence: list[Evidence]
    forgotten: float
    """When it was last forgotten. Only what is said after that counts."""


EVIDENCE = {"kind": str, "at": float, "session": str, "text": str}
SHAPE = {"instincts": [{"id": str, "text": str, "confidence": float, "forgotten": float, "evidence": [EVIDENCE]}]}
REMEMBERED = 0.9
# Each session that says it closes this share of the gap to 1: 0.5, then 0.75, which is enough to be injected.
SAID = 0.5
CONTRADICTED = 0.5
THRESHOLD = 0.7
MOST_INJECTED = 6


def load_global(data_folder: str) -> list[Instinct]:
    document = documents.read(f"{data_folder}/instincts.json", SHAPE)
    return list(document["instincts"]) if document else []


def save_global(data_folder: str, instincts: list[Instinct]) -> None:
    """Needs the data folder's lock."""
    documents.write(f"{data_folder}/instincts.json", {"instincts": instincts})


def confidence_from(evidence: list[Evidence]) -> float:
    confidence = 0.0
    for item in evidence:
        if item["kind"] == "remembered":
            confidence = max(confidence, REMEMBERED)
        elif item["kind"] == "said":
            confidence += (1 - confidence) * SAID
        else:
            confidence *= CONTRADICTED
    return round(confidence, 2)


def rank(instinct: Instinct) -> tuple[float, float]:
    """Sorts the surest first, and of those the newest."""
    return -instinct["confidence"], -max((evidence["at"] for evidence in instinct["evidence"]), default=0)


def injected(instincts: list[Instinct]) -> list[Instinct]:
    sure = sorted((instinct for instinct in instincts if instinct["confidence"] > THRESHOLD), key=rank)
    return list({instinct["text"]: instinct for instinct in sure}.values())[:MOST_INJECTED]
