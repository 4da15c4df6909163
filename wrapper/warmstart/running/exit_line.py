"""The line after a session."""

import time

from warmstart import adapters
from warmstart.capture.outcome import CaptureResult
from warmstart.launcher.companion import STILL_SAVING
from warmstart.messages import count, quoted, shell_word
from warmstart.running.successor import successor, until, why_none
from warmstart.store.instinct import THRESHOLD, Instinct
from warmstart.store.launches import Launch
from warmstart.store.project import Project
from warmstart.store.workstream import Workstream, short_id


def exit_line(outcome: CaptureResult, cli: str, project: Project) -> str:
    sentences = []
    if outcome.warning:
        until_when = " until it can be read" if outcome.unread else ""
        sentences.append(f"{outcome.warning.rstrip('.')}. The handoff does not have that session{until_when}.")
    if (workstream := outcome.workstream) and not project.settings.quiet:
        sentences += _saved(outcome, workstream) if outcome.tokens else [STILL_SAVING]
        if outcome.damaged_lines:
            sentences.append(f"Skipped {count(outcome.damaged_lines, 'damaged line')}.")
    # Even when quiet, since each will bind later work.
    sentences += [_changed(reach, instinct) for reach, instinct in outcome.instincts]
    going_on = _going_on(outcome, cli, project)
    if workstream and outcome.left and not project.settings.quiet:
        move = f"agent move {short_id(outcome.session)} --to {shell_word(outcome.left)}"
        apart = f"It looks unrelated to {outcome.left}, so it is kept apart. If it is not:  {move}"
        sentences.append(f"({apart})" if going_on else apart)  # A command must not run into the next sentence.
    return " ".join(filter(None, [*sentences, going_on]))


def unused_resume_line(project: Project, launch: Launch) -> str:
    """For a launch with no message. The user expects the work that they chose to be the current one, and it is not."""
    header = launch.header
    if not (header.deliberate and header.version) or launch.last("refused") or project.settings.quiet:
        return ""
    cards = {card.id: card for card in project.recent.cards}
    chosen = cards.get(header.workstream)
    current = cards.get(project.continued(time.time())[0])
    if not chosen or not current or chosen == current:
        return ""
    correct = f"agent note --to {shell_word(chosen.name)} …"
    return f"No message was sent, so {current.name} is still the current work. To correct {chosen.name}:  {correct}"


def way_on(project: Project, cli: str, name: str) -> str:
    reached = f"Usage limit reached{until(project, cli)}."
    if not (other := successor(project, cli)):
        return f"{reached} {why_none(project, cli)}"
    return f"{reached} Continue with: agent {_resuming(name)}--go {other}"


def _going_on(outcome: CaptureResult, cli: str, project: Project) -> str:
    """How to go on with a turn that was cut off, if one was."""
    if not (workstream := outcome.workstream):
        return ""
    if outcome.limited:
        return way_on(project, cli, workstream.name)
    if outcome.is_cut_off and _finishes_turns_after_quit(project, cli):
        command = f"agent {_resuming(workstream.name)}--go {cli}"
        return f"The last turn stopped unfinished, and does not go on in the background. Go on with: {command}"
    return ""


def _finishes_turns_after_quit(project: Project, cli: str) -> bool:
    """It can depend on the version that is installed."""
    spec = adapters.load(cli)
    program = adapters.installed(project.home, cli)
    return ((program and spec.for_program(program)) or spec).finishes_turns_after_quit


def _changed(reach: str, instinct: Instinct) -> str:
    if instinct["confidence"] <= THRESHOLD:
        return f"No longer remembered: {quoted(instinct['text'])}"
    where = " for every project" if reach == "global" else ""
    return f"Remembered{where}: {quoted(instinct['text'])} (to undo:  agent forget {instinct['id']})."


def _resuming(name: str) -> str:
    return f"--resume {shell_word(name)} " if name else ""


def _saved(outcome: CaptureResult, workstream: Workstream) -> list[str]:
    place = f" in {outcome.elsewhere}" if outcome.elsewhere else ""
    sentences = [f"saved {workstream.name} v{workstream.version}{place} ({count(outcome.tokens, 'token')})."]
    goals, rules = ([shown["text"] for shown in outcome.learnt if shown["kind"] == kind] for kind in ("goal", "rule"))
    others = {
        "decision": sum(shown["section"] == "Decisions" for shown in outcome.learnt),
        "finding": sum(shown["kind"] == "finding" and shown["text"][0].isdecimal() for shown in outcome.learnt),
    }
    if goals and outcome.is_same_task:
        sentences.append(f"Latest request: {quoted(goals[0])}")
    elif goals:
        sentences.append(f"Goal: {quoted(workstream.goal)}")
    elif not workstream.goal:
        sentences.append("No goal found.")
    rules = [rule for rule in rules if not any(rule == instinct["text"] for _, instinct in outcome.instincts)]
    if rules:
        which = ", the last" if len(rules) > 1 else ""
        sentences.append(f"+{count(len(rules), 'rule')}{which}: {quoted(rules[-1])}")
    return sentences + [f"+{count(number, noun)}." for noun, number in others.items() if number]
