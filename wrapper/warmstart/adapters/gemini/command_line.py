"""Reads Gemini CLI's arguments. It has no flag for instructions, so ours are the GEMINI.md of an included folder."""

from __future__ import annotations

import os

from warmstart.adapters.arguments import Arguments
from warmstart.adapters.contract import CommandLine, Injection, Invocation
from warmstart.adapters.gemini import flags
from warmstart.adapters.gemini.trust import VARIABLE, Trust
from warmstart.handoff.markers import BRIEFING_CLOSE
from warmstart.system import quick_json
from warmstart.system.checkout import Checkout

UNTRUSTED = "Gemini CLI does not trust this folder, so it cannot be given the handoff."
UNDECIDED = "Gemini CLI is given the handoff only once you trust this folder in it."
NO_PLACE = "Gemini CLI cannot be given the handoff here: that needs a trusted, writable folder without a comma."


def classify(args: list[str], gemini_home: str) -> Invocation:
    parsed = Arguments(args, flags.ARITIES)
    words = parsed.bare_words()
    if parsed.named(*flags.NO_SESSION_HERE) or any(
        word in flags.SUBCOMMANDS for word in words[: 1 if parsed.is_certain else None]
    ):
        return Invocation("other")
    is_headless = parsed.named(*flags.SCRIPTED) or "true" in map(os.environ.get, ("CI", "GITHUB_ACTIONS"))
    resumes, session = bool(parsed.named(*flags.RESUMING)), parsed.last_value(*flags.RESUME)
    is_trusted = Trust(gemini_home, bool(parsed.named("--skip-trust"))).of_project()
    return Invocation(
        "scripted" if is_headless else "session",
        resumes=resumes,
        has_prompt=bool(words or parsed.named(*flags.SCRIPTED, *flags.FIRST_MESSAGE)),
        # With a resume, or before the trust dialog is answered, a first message goes astray (0.72.0).
        takes_message=parsed.is_certain and not resumes and bool(is_trusted) and not _prompt(parsed).startswith("/"),
        session=session if len(session) == 36 else "",
        new_worktree=bool(parsed.named("-w", "--worktree")),
    )


def inject(args: list[str], injection: Injection, gemini_home: str) -> CommandLine:
    parsed, trust = Arguments(args, flags.ARITIES), Trust(gemini_home, "--skip-trust" in args)
    briefing, closing, greeting = injection.message.rpartition(BRIEFING_CLOSE)
    if "@" in briefing:  # In a prompt, @word reads a file, and an escape would stay in the text.
        injection = Injection(briefing + closing, greeting.strip(), injection.file, injection.integration)
    command = CommandLine(_with_message(parsed, injection) if injection.message else list(args))
    marker, is_trusted = os.path.basename(injection.file).partition(".")[0], trust.of_project()
    folder = _folder(f"{os.path.dirname(injection.file)}/{marker}", marker, trust)
    if is_trusted is False or not folder:
        command.warning = UNTRUSTED if is_trusted is False else NO_PLACE
        command.is_briefed = False
        if not parsed.named(*flags.RESUMING, "--session-id"):  # With no briefing to mark it, its id finds the session.
            command.args.insert(0, f"--session-id={marker[:8]}-0000-4000-8000-0000{marker[8:]}")
        return command
    command.args.insert(0, f"--include-directories={folder}")
    command.files = {f"{folder}/.gitignore": "*\n", f"{folder}/GEMINI.md": _fenced(injection.system)}
    if is_trusted is None:
        command.warning = UNDECIDED
    elif not trust.of(folder):
        # A flag or a variable trusts the project for this launch only, and a dialog would still ask about our folder.
        path = injection.file.removesuffix(".md") + ".json"
        command.files[path] = quick_json.dumps({**trust.rules, folder: "TRUST_FOLDER"}).decode()
        command.env[VARIABLE] = path
    return command


def _folder(in_store: str, marker: str, trust: Trust) -> str:
    """The first place that the user's own answers cover: our store, git's directory, or the working directory.

    With a copy of those answers, one given during the session would be lost. Empty if there is no such place.
    """
    cwd, git_dir = os.getcwd(), Checkout(".").git_dir
    places = [in_store]
    if git_dir and os.access(git_dir, os.W_OK):
        places.append(f"{git_dir}/warmstart-{marker}")
    if os.access(cwd, os.W_OK):
        places.append(f"{cwd}/.warmstart-{marker}")
    places = [place for place in places if "," not in place]  # A comma would split the flag's value.
    is_undecided = trust.of_project() is None
    for place in places:
        if trust.of(place) or (is_undecided and place.startswith(f"{cwd}/")):
            return place
    is_forced = trust.of_project() and not trust.of(cwd)
    return in_store if is_forced and in_store in places else ""


def _fenced(text: str) -> str:
    """In a context file, @word imports a file, unless it is in code."""
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}\n{text}\n{fence}\n" if "@" in text else text


def _prompt(parsed: Arguments) -> str:
    return "".join(parsed.bare_words()[:1]) or parsed.last_value(*flags.SCRIPTED, *flags.FIRST_MESSAGE)


def _with_message(parsed: Arguments, injection: Injection) -> list[str]:
    words = list(parsed.args)
    text = "\n\n".join(filter(None, [injection.message, _prompt(parsed)]))
    if parsed.bare_words():
        words[parsed.positionals[0]] = text
    elif own := parsed.named(*flags.SCRIPTED, *flags.FIRST_MESSAGE):
        name = "--prompt" if own[-1].name in flags.SCRIPTED else "--prompt-interactive"
        words[own[-1].start : own[-1].end] = [f"{name}={text}"]
    else:
        words.insert(0, f"--prompt-interactive={text}")
    return words
