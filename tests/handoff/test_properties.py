"""What holds for any conversation. Each is generated from a seed."""

from functools import partial
from random import Random

import msgspec
import pytest

from handoff.conversations import TASK, Line, agent, handoff, hour, ran, section, session, timed, wrote
from warmstart.handoff import events, markers
from warmstart.handoff.session.record import Record
from warmstart.handoff.session.recording import extend
from warmstart.handoff.state.edits import Edit
from warmstart.text.tokens import estimate

THINGS = "signer router cache parser exporter mailer ledger scheduler index queue 缓存 日志 路由".split()
TRAITS = "timeout encoding ordering retries logging paging locking quota 编码 顺序".split()
ASKS = ["Fix the {} {}.", "Can you add {} {}?", "Maybe the {} needs {}.", "帮我修复{}的{}。", "yes", "Carry on."]
RULES = ["Never change the {} {}.", "You can change the {} {}.", "Use the {} instead of {}.", "不要修改{}{}。"]
REPLIES = [
    "I fixed the {} {} in `{}`, because it broke the {}.",
    "The {} {} is left. Want me to update the {} {}?",
    "{}的{}已经完成，{}的{}还没有处理。",
    "Handoff: decided: the {} owns {}, and the {} owns {}",
]


def turns(random: Random, count: int, asks: list[str]) -> list[Line]:
    def filled(templates: list[str]) -> str:
        return random.choice(templates).format(*(random.choice(words) for words in (THINGS, TRAITS) * 2))

    lines: list[Line] = []
    for _ in range(count):
        lines += [filled(asks), agent(filled(REPLIES), final=False), ran("pytest -q", random.randrange(2))]
        lines += [wrote(f"{random.choice(THINGS)}/main.py")] * random.randrange(2)
        lines.append(agent("\n".join(filled(REPLIES) for _ in range(4))))
    return lines


def workstream(random: Random) -> list:
    modes = ["dev", "dev", "review"]
    return [
        session(n // 2, *turns(random, random.randint(1, 8), ASKS + RULES), mode=random.choice(modes)) for n in range(6)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_arrival_order_does_not_matter(seed):
    random = Random(seed)
    sessions = [msgspec.structs.replace(one, key=str(n)) for n, one in enumerate(workstream(random))]
    edits = [Edit(hour(n / 2), random.choice(["add", "drop"]), "rule", random.choice(THINGS)) for n in range(6)]

    assert handoff(*random.sample(sessions, 6), edits=random.sample(edits, 6)) == handoff(*sessions, edits=edits)


@pytest.mark.parametrize("seed", range(2))
def test_twenty_hops_neither_grow_the_handoff_nor_lose_a_rule(seed):
    random = Random(seed)
    rules = {0: "Do not touch billing/.", 2: "Always sign commits.", 7: "永远不要升级依赖。"}
    sessions = [session(0, TASK, *turns(random, 3, ASKS))]
    result = handoff(*sessions)
    for hop in range(1, 21):
        opening = f"{markers.opening_tag('x')}\n{result.text}{markers.BRIEFING_CLOSE}\nCarry on. {rules.get(hop, '')}"
        sessions.append(session(hop, opening, *turns(random, 6, ASKS)))
        result = handoff(*sessions)

        assert estimate(result.text) <= 1500
        assert result.text.count("# Handoff") == 1
        assert section(result, "Rules").split("\n") == [rule for said_at, rule in rules.items() if said_at <= hop]


@pytest.mark.parametrize("seed", range(20))
def test_no_handoff_passes_its_budget_or_cap(seed):
    random = Random(seed)
    budget, cap = random.choice([200, 250, 400, 1000, 5000]), random.choice([700, 2000, 8000])
    result = handoff(
        *workstream(random), budget=budget, cap=cap, name="名" * 200 * (seed % 2), history="/a1" * seed * 9
    )

    assert estimate(result.text) <= budget
    assert 0 < len(result.text) <= cap


def test_cuts_take_progress_first_and_the_goal_and_rules_last():
    lines = turns(Random(1), 12, ["Carry on."])
    sessions = [session(0, f"{TASK} Never log the cookie value.", *lines)]
    kept = [{item["section"] for item in handoff(*sessions, budget=budget).items} for budget in range(1000, 90, -20)]
    lasted = {heading: sum(heading in headings for headings in kept) for heading in kept[0]}

    assert lasted["Progress"] < lasted["Where it stopped"] < lasted["Rules"] <= lasted["Goal"]


def test_rules_that_do_not_fit_are_owned_up_to():
    sessions = [session(0, TASK, *(f"Never rename the table called t{n}." for n in range(200)))]

    assert "Not all rules fit" in handoff(*sessions).text
    assert "signed cookies" in handoff(*sessions).text


@pytest.mark.parametrize("seed", range(10))
def test_a_record_is_the_same_however_its_events_are_split(seed):
    random = Random(seed)
    lines = turns(random, 70, ASKS)
    extras = [partial(events.Rewind, prompts=2), markers.WAIT, markers.GO, events.Limit, agent("x " * 9000)]
    for extra in [*extras, *extras, *[ran("ls")] * 60]:
        lines.insert(random.randrange(len(lines)) if extra in extras else -3, extra)
    stream = timed(lines)
    stream.insert(seed % 3, stream.pop(0))
    cuts = sorted(random.sample(range(len(stream)), 12))
    stepwise = Record()
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        stepwise = msgspec.json.decode(msgspec.json.encode(extend(stepwise, stream[start:end])), type=Record)

    assert stepwise == extend(Record(), stream)
