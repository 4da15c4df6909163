"""What an instinct is, and the file of those that hold in every project."""

from typing import Literal, TypedDict

from warmstart.system import documents


class Evidence(TypedDict):
    kind: Literal["remembered", "declared", "noted", "approved", "said", "fixed", "contradicted", "forgotten"]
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
# The confidence that one piece of evidence gives, where the user stated or approved the instinct.
STATED = {"remembered": 0.9, "approved": 0.9, "declared": 0.85, "noted": 0.8}
# Each session that says or shows it closes this share of the gap to 1: 0.5, then 0.75, which is enough to be injected.
SAID = 0.5
CONTRADICTED = 0.5
THRESHOLD = 0.7
MOST_INJECTED = 10
MOST_FIXES = 3


def load_global(data_folder: str) -> list[Instinct]:
    document = documents.read(f"{data_folder}/instincts.json", SHAPE)
    return list(document["instincts"]) if document else []


def save_global(data_folder: str, instincts: list[Instinct]) -> None:
    """Needs the data folder's lock."""
    documents.write(f"{data_folder}/instincts.json", {"instincts": instincts})


def confidence_from(evidence: list[Evidence]) -> float:
    confidence = 0.0
    for item in evidence:
        if item["kind"] in STATED:
            confidence = max(confidence, STATED[item["kind"]])
        elif item["kind"] in ("said", "fixed"):
            confidence += (1 - confidence) * SAID
        else:
            confidence *= CONTRADICTED
    return round(confidence, 2)


def is_stated(instinct: Instinct) -> bool:
    return any(evidence["kind"] in STATED for evidence in instinct["evidence"])


def is_fix(instinct: Instinct) -> bool:
    return any(evidence["kind"] == "fixed" for evidence in instinct["evidence"])


def rank(instinct: Instinct) -> tuple[bool, float, float]:
    """Sorts first what the user stated, then the surest, and of those the newest."""
    newest = max((evidence["at"] for evidence in instinct["evidence"]), default=0)
    return not is_stated(instinct), -instinct["confidence"], -newest


def injected(instincts: list[Instinct]) -> list[Instinct]:
    """The preferences, and then the fixes."""
    sure = sorted((instinct for instinct in instincts if instinct["confidence"] > THRESHOLD), key=rank)
    distinct = list({instinct["text"]: instinct for instinct in sure}.values())
    preferences = [instinct for instinct in distinct if not is_fix(instinct)]
    return preferences[:MOST_INJECTED] + list(filter(is_fix, distinct))[:MOST_FIXES]
