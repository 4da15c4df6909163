"""What each signal is worth. `signals.py` and `goal.py` measure them, and each cue in `lexicon.py` is one too.

A sentence's sum is the log-odds that a successor needs it. USER and AGENT were chosen with a logistic fit to
model-labelled sessions as a guide. The other three pick the goal's lines.
"""

from collections.abc import Mapping

USER = {
    "base": -0.1,
    # Where it stands.
    "age": -0.3, "crowd": -0.5, "depth": -0.3, "pasted": -0.8, "repeated": -1.0, "agreement": 0.2,
    # What it holds.
    "size": 0.45, "name": 0.4, "path": -0.5, "asks": -0.5,
    "norm": 0.9, "bound": 0.8, "ban": 0.6, "permit": 0.8, "choice": 0.6, "contrast": 0.5, "undo": 0.4, "objection": 0.4,
    "personal": 0.3, "opinion": 0.4, "hedge": -0.5, "chore": -0.6, "complaint": -0.4,
    # What became of it.
    "worked": 0.5, "echo": 0.6, "introduces": 0.5, "undone": -0.6,
}  # fmt: skip

AGENT = {
    "base": -0.7,
    # Where it stands.
    "age": -0.7, "crowd": -0.3, "depth": -0.35, "last_reply": 0.4, "last_work": 0.3, "narration_step": -1.2,
    # What it holds.
    "size": 0.6, "name": 0.3, "reference": 0.8, "commit": 0.6,
    "bound": 0.7, "ban": 0.5, "norm": 0.4, "open": 0.5, "cause": 0.3, "contrast": 0.2, "done": 0.2, "attempt": 1.0,
    "verified": -0.3, "proposal": -0.5, "backref": -0.6,
    # What became of it.
    "worked": 0.6, "echo": 0.8, "central": 0.7, "accepted": 0.3,
    "reworked": -0.7, "taken_up": -0.8, "disputed": -0.6,
}  # fmt: skip

THEME = {
    "opens": 2.0, "overtaken": -2.0, "age": -0.06, "wait_for_work": -0.1, "discussed": 2.0, "introduces": 3.0,
    "size": 0.6, "request": 0.8, "question": -1.0, "reaction": -0.6, "pasted": -1.5,
}  # fmt: skip

TURNING_POINT = {
    "base": -2.4, "introduces": 5.0, "discussed": 1.0, "size": 0.4, "request": 1.2, "question": -1.5, "pasted": -2.0,
}  # fmt: skip

LATEST = {
    "base": -0.9, "age": -0.25, "worked": 0.8, "wait_for_work": -0.02, "size": 1.0, "request": 1.0,
    "question": -1.0, "reaction": -0.8, "vague": -1.5, "pasted": -2.0,
}  # fmt: skip


def score(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return weights.get("base", 0.0) + sum(weights.get(name, 0.0) * value for name, value in signals.items())
