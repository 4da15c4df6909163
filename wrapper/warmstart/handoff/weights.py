"""What each signal is worth. `signals.py` and `goal.py` measure them, and a cue from `lexicon.py` is one too."""

from collections.abc import Mapping

USER = {
    "base": 0.5, "age": -0.2, "pasted": -1.5, "crowd": -0.5, "size": 0.5, "agreement": 0.5,
    "asks": -0.7, "echo": 1.0, "worked": 0.4, "norm": 0.6, "choice": 1.0, "undo": 0.6, "contrast": 0.6, "permit": 1.0,
    "hedge": -0.8, "chore": -0.6, "question": -0.6, "objection": 0.6,
}  # fmt: skip

AGENT = {
    "base": 0.0, "age": -0.4, "last_reply": 0.8, "last_work": 0.5, "worked": 0.4, "narration_step": -1.5, "depth": -0.3,
    "crowd": -0.3, "size": 0.6, "name": 0.3, "reference": 0.6, "commit": 0.8,
    "central": 1.0, "echo": 1.0, "accepted": 0.4, "disputed": -0.8, "undone": -0.8, "contrast": 0.6, "cause": 0.4,
    "bound": 0.4, "open": 0.5, "proposal": -0.8, "hedge": -0.8, "backref": -0.5,
}  # fmt: skip

GOAL = {
    "opens": 1.8, "overtaken": -2.0, "age": -0.2, "work": 0.8, "still_discussed": 2.0, "size": 1.0, "request": 1.0,
    "question": -1.5, "reaction": -1.0, "chore": -1.0, "pasted": -1.5, "unanswered": 2.0,
}  # fmt: skip


def score(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return weights.get("base", 0.0) + sum(weights.get(name, 0.0) * value for name, value in signals.items())
