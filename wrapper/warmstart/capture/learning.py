"""How instincts gain and lose confidence."""

import contextlib
import copy
from collections.abc import Collection, Iterator

from warmstart.handoff.session.exchanges import Exchange, exchanges
from warmstart.handoff.session.fixes import Fix, fixes_in
from warmstart.handoff.session.record import Session
from warmstart.handoff.state.backing import taking_back
from warmstart.handoff.state.lessons import lessons
from warmstart.handoff.state.stances import relation
from warmstart.handoff.state.state import State
from warmstart.launcher import files
from warmstart.store import instincts
from warmstart.store.instinct import (
    THRESHOLD,
    Evidence,
    Instinct,
    confidence_from,
    is_fix,
    load_global,
    rank,
    save_global,
)
from warmstart.store.project import Project
from warmstart.store.transactions import transaction
from warmstart.system.lock import Lock

MOST_KEPT = 150
MOST_TURNS = 100
MOST_PER_SESSION = 20
MOST_EVIDENCE = 12


def learn(project: Project, session: Session) -> list[str]:
    """Returns the ids of the instincts that came into force or left it. Needs a transaction.

    A session counts once for each instinct, however often it is read or forked.
    """
    with changing(project, everywhere=False) as own, changing(project, everywhere=True) as everywhere:
        before = _in_force(own + everywhere)
        state = State()
        taught = 0
        since = min((turn.at for turn in session.record.turns[-MOST_TURNS:]), default=0)
        for exchange, turn in exchanges(session, since):
            for step in turn.of_kind("note"):
                if step.topic == "drop":
                    _take_back(own + everywhere, step.text, exchange)
            for lesson in lessons(state, exchange, turn)[: MOST_PER_SESSION - taught]:
                taught += 1
                said: Evidence = {"kind": lesson.kind, "at": exchange.at, "session": session.key, "text": lesson.text}
                weigh(everywhere if lesson.is_for_everywhere else own, said)
            for fix in fixes_in(turn):
                _count_fix(own, fix, session.key)
        return sorted(before ^ _in_force(own + everywhere))


def unlearn(project: Project, session_keys: Collection[str]) -> None:
    """Takes out what those sessions taught. An instinct goes with its last evidence. Needs a transaction."""
    for everywhere in (False, True):
        with changing(project, everywhere) as known:
            for instinct in list(known):
                kept = [evidence for evidence in instinct["evidence"] if evidence["session"] not in session_keys]
                if kept == instinct["evidence"]:
                    continue
                if supporting := [evidence for evidence in kept if evidence["kind"] != "contradicted"]:
                    instinct.update(
                        {"evidence": kept, "confidence": confidence_from(kept), "text": supporting[-1]["text"]}
                    )
                else:
                    known.remove(instinct)


def _in_force(known: list[Instinct]) -> set[str]:
    return {instinct["id"] for instinct in known if instinct["confidence"] > THRESHOLD}


def _take_back(known: list[Instinct], note: str, exchange: Exchange) -> None:
    for instinct in known:
        times = [evidence["at"] for evidence in instinct["evidence"] if evidence["kind"] != "contradicted"]
        if instinct["confidence"] and max(times) < exchange.at and taking_back(instinct["text"], note, exchange):
            forget(instinct, exchange.at)


def _count_fix(known: list[Instinct], fix: Fix, session_key: str) -> None:
    """Its id comes from the kind of change, so that another sighting finds it."""
    fix_id = files.checksum(fix.key.encode(errors="replace"))[-6:]
    instinct = next((instinct for instinct in known if instinct["id"] == fix_id), None)
    if not instinct:
        instinct = {"id": fix_id, "text": fix.text, "confidence": 0, "evidence": [], "forgotten": 0}
        known.append(instinct)
    if not instinct["forgotten"]:  # The agent will meet it again, and that is no reason to bring it back.
        _add(instinct, {"kind": "fixed", "at": fix.at, "session": session_key, "text": fix.text})


def weigh(known: list[Instinct], evidence: Evidence) -> Instinct:
    """Count one statement for and against what is known. Returns the instinct that it supports."""
    supported = None
    for instinct in known:
        if is_fix(instinct):
            continue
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
    if evidence["kind"] in ("remembered", "approved"):
        supported["text"] = evidence["text"]
    return supported


def forget(instinct: Instinct, at: float) -> None:
    """It stays as a marker, or capturing an old session again would bring it back."""
    # The sessions are kept so that the marker can go with them.
    instinct["evidence"] = [{**evidence, "kind": "forgotten"} for evidence in instinct["evidence"]]
    instinct["confidence"] = 0
    instinct["forgotten"] = at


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
            before = copy.deepcopy(known)
            yield known
            if known != before:
                save_global(project.home.data, worth_keeping(known))
    else:
        with transaction(project):
            known = instincts.load(project.folder)
            before = copy.deepcopy(known)
            yield known
            if known != before:
                instincts.save(project.folder, worth_keeping(known))
