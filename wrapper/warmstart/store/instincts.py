"""Instincts on disk: one file for the user, and one for each project."""

from __future__ import annotations

from warmstart.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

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
THRESHOLD = 0.7
MOST_INJECTED = 6


def load(folder: str) -> list[Instinct]:
    document = files.read_redacted(f"{folder}/instincts.json", SHAPE)
    return list(document["instincts"]) if document else []


def save(folder: str, instincts: list[Instinct]) -> None:
    files.write(f"{folder}/instincts.json", {"instincts": instincts})


def rank(instinct: Instinct) -> tuple[float, float]:
    """Sorts the surest first, and of those the newest."""
    return -instinct["confidence"], -max((evidence["at"] for evidence in instinct["evidence"]), default=0)


def injected(instincts: list[Instinct]) -> list[Instinct]:
    sure = sorted((instinct for instinct in instincts if instinct["confidence"] > THRESHOLD), key=rank)
    return list({instinct["text"]: instinct for instinct in sure}.values())[:MOST_INJECTED]
