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
SESSION_ID_LENGTH = 36


def classify(args: list[str], gemini_home: str) -> Invocation:
    parsed = Arguments(args, flags.ARITIES)
    if parsed.named(*flags.NO_SESSION_HERE) or any(word in flags.SUBCOMMANDS for word in parsed.possible_subcommands()):
        return Invocation("other")
    is_in_ci = os.environ.get("CI") == "true" or os.environ.get("GITHUB_ACTIONS") == "true"
    is_scripted = is_in_ci or bool(parsed.named(*flags.SCRIPTED))
    resumes = bool(parsed.named(*flags.RESUMING))
    session = parsed.last_value(*flags.RESUME)  # It can also be "latest" or a number.
    is_trusted = Trust(gemini_home, bool(parsed.named("--skip-trust"))).of_project()
    return Invocation(
        "scripted" if is_scripted else "session",
        resumes=resumes,
        has_prompt=bool(parsed.bare_words() or parsed.named(*flags.SCRIPTED, *flags.FIRST_MESSAGE)),
        # With a resume, or before the trust dialog is answered, a first message goes astray (0.72.0).
        takes_message=parsed.is_certain and not resumes and bool(is_trusted) and not _prompt(parsed).startswith("/"),
        session=session if len(session) == SESSION_ID_LENGTH else "",
        new_worktree=bool(parsed.named("-w", "--worktree")),
    )


def inject(args: list[str], injection: Injection, gemini_home: str) -> CommandLine:
    parsed = Arguments(args, flags.ARITIES)
    trust = Trust(gemini_home, "--skip-trust" in args)
    context = injection.system
    message = injection.message
    briefing, closing, greeting = message.rpartition(BRIEFING_CLOSE)
    # In a prompt, @word reads a file, and an escape would stay in the text. So such a briefing goes into the context.
    if "@" in briefing:
        context = briefing + closing
        message = greeting.strip()
    words = _with_message(parsed, message) if message else list(args)
    marker = os.path.basename(injection.file).partition(".")[0]
    is_trusted = trust.of_project()
    folder = _context_folder(f"{os.path.dirname(injection.file)}/{marker}", marker, trust)
    if is_trusted is False or not folder:
        # No briefing will carry the marker into the transcript, so the session's id carries it.
        if not parsed.named(*flags.RESUMING, "--session-id"):
            words.insert(0, f"--session-id={marker[:8]}-0000-4000-8000-0000{marker[8:]}")
        return CommandLine(words, warning=UNTRUSTED if is_trusted is False else NO_PLACE, is_briefed=False)
    words.insert(0, f"--include-directories={folder}")
    files = {f"{folder}/.gitignore": "*\n", f"{folder}/GEMINI.md": _fenced(context)}
    if is_trusted is None:
        return CommandLine(words, files=files, warning=UNDECIDED)
    if trust.of(folder):
        return CommandLine(words, files=files)
    # A flag or a variable trusts the project for this launch only, and a dialog would still ask about our folder.
    # So this launch gets a copy of the user's trust rules, with our folder added.
    rules_path = injection.file.removesuffix(".md") + ".json"
    files[rules_path] = quick_json.dumps({**trust.rules, folder: "TRUST_FOLDER"}).decode()
    return CommandLine(words, env={VARIABLE: rules_path}, files=files)


def _context_folder(in_store: str, marker: str, trust: Trust) -> str:
    """A folder for our GEMINI.md: in our store, in git's directory or in the working directory. Empty if none will do.

    It is the first that the user's own trust rules cover. Any other would need a copy of those rules, and an answer
    that the user gave during the session would then be lost with the copy.
    """
    cwd = os.getcwd()
    git_dir = Checkout(".").git_dir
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
    is_trusted_for_this_launch_only = trust.of_project() and not trust.of(cwd)
    if is_trusted_for_this_launch_only and in_store in places:
        return in_store
    return ""


def _fenced(text: str) -> str:
    """In a context file, @word imports a file, unless it is in code. So a text with an @ becomes a code block."""
    if "@" not in text:
        return text
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}\n{text}\n{fence}\n"


def _prompt(parsed: Arguments) -> str:
    """The user's prompt, given as a word or with a flag. Empty if there is none."""
    words = parsed.bare_words()
    if words and words[0]:
        return words[0]
    return parsed.last_value(*flags.SCRIPTED, *flags.FIRST_MESSAGE)


def _with_message(parsed: Arguments, message: str) -> list[str]:
    """The arguments, with our message put before the user's prompt."""
    words = list(parsed.args)
    text = "\n\n".join(filter(None, [message, _prompt(parsed)]))
    if parsed.bare_words():
        words[parsed.positionals[0]] = text
    elif prompt_options := parsed.named(*flags.SCRIPTED, *flags.FIRST_MESSAGE):
        last = prompt_options[-1]
        name = "--prompt" if last.name in flags.SCRIPTED else "--prompt-interactive"
        words[last.start : last.end] = [f"{name}={text}"]
    else:
        words.insert(0, f"--prompt-interactive={text}")
    return words
