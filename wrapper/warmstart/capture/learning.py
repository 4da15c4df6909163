"""How instincts gain and lose confidence."""

import contextlib
from collections.abc import Iterator

from warmstart.handoff.session.exchanges import exchanges
from warmstart.handoff.session.record import Session
from warmstart.handoff.state import rules
from warmstart.handoff.state.stances import relation
from warmstart.handoff.state.state import State
from warmstart.launcher import files
from warmstart.store import instincts
from warmstart.store.instinct import THRESHOLD, Evidence, Instinct, confidence_from, load_global, rank, save_global
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.system.lock import Lock

MOST_KEPT = 150
MOST_TURNS = 100
MOST_PER_SESSION = 20
MOST_EVIDENCE = 12
LONGEST = 300


def learn(folder: str, session: Session) -> None:
    """Needs a transaction. A session counts once for each instinct, however often it is read or forked."""
    known = instincts.load(folder)
    before = repr(known)
    state = State()
    for exchange, _ in exchanges(session, min((turn.at for turn in session.record.turns[-MOST_TURNS:]), default=0)):
        rules.take(state, exchange)
    lasting = [rule for rule in state.rules if rule.scope == "standing" and len(rule.text) <= LONGEST]
    for rule in lasting[-MOST_PER_SESSION:]:
        weigh(known, {"kind": "said", "at": rule.at, "session": session.key, "text": rule.text})
    if repr(known) != before:
        instincts.save(folder, worth_keeping(known))


def weigh(known: list[Instinct], evidence: Evidence) -> Instinct:
    """Count one statement for and against what is known. Returns the instinct that it supports."""
    supported = None
    for instinct in known:
        verdict = "same" if instinct["text"] == evidence["text"] else relation(instinct["text"], evidence["text"])
        if verdict == "same":
            supported = supported or instinct
            _add(instinct, evidence)
        elif verdict == "opposed":
            _add(instinct, {**evidence, "kind": "contradicted"})
    if not supported:
        supported = {
            "id": files.new_id()[:6],
            "text": evidence["text"],
            "confidence": 0,
            "evidence": [],
            "forgotten": 0,
        }
        _add(supported, evidence)
        known.append(supported)
    if evidence["kind"] == "remembered":
        supported["text"] = evidence["text"]
    return supported


def forget(instinct: Instinct, at: float) -> None:
    """It stays as a marker, or capturing an old session again would bring it back."""
    instinct["evidence"], instinct["confidence"], instinct["forgotten"] = [], 0, at


def worth_keeping(known: list[Instinct]) -> list[Instinct]:
    def worth(instinct: Instinct) -> object:
        is_chosen = instinct["forgotten"] or any(item["kind"] == "remembered" for item in instinct["evidence"])
        return is_chosen or instinct["confidence"] > THRESHOLD

    ranked = sorted(known, key=rank)
    return [instinct for place, instinct in enumerate(ranked) if place < MOST_KEPT or worth(instinct)]


def _add(instinct: Instinct, new: Evidence) -> None:
    alike = [old for old in instinct["evidence"] if old["kind"] == new["kind"]]
    counted = any(old["at"] == new["at"] or (new["session"] and old["session"] == new["session"]) for old in alike)
    if counted or new["at"] < instinct["forgotten"]:
        return
    instinct["evidence"] = sorted([*instinct["evidence"], new], key=lambda evidence: evidence["at"])[-MOST_EVIDENCE:]
    instinct["confidence"] = confidence_from(instinct["evidence"])


@contextlib.contextmanager
def changing(project: Project, everywhere: bool) -> Iterator[list[Instinct]]:
    """The project's instincts or the global ones, which are saved afterwards."""
    if everywhere:
        with Lock(project.home.data):
            known = load_global(project.home.data)
            yield known
            save_global(project.home.data, worth_keeping(known))
    else:
        with transaction(project):
            known = instincts.load(project.folder)
            yield known
            instincts.save(project.folder, worth_keeping(known))
