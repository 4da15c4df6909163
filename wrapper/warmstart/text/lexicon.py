"""Word lists, in English and Chinese. They rank and sort sentences; they never rewrite one.

Phrases are separated by commas. `^` is the start of a clause, `$` its end, and `*` any word with content. The longest
phrase at a position wins, so "don't know" is a hedge and no ban. Apostrophes and case do not count, and Chinese is
listed in simplified characters, to which `TRADITIONAL` maps.
"""

CUES = {
    # What a user wants to hold from now on.
    "ban": """^don't, ^do not, ^never, ^avoid, ^no more, ^no new, ^no need to, ^without, ^let's not, ^leave, must not,
        mustn't, should not, shouldn't, should never, must never, don't want, do not want, don't ever, we don't need,
        we don't use, we never, you never, to not, not to, rather not, you may not, ^stop *ing, ^no *$, ^no * *$,
        ^no * in, ^no * please, ^no * * please, so no *,
        can you not, could you not, can you stop, could you stop, i want you to never, ^non goals$, ^out of scope$,
        under no circumstances, on no account, ^hands off, ^stay away from, ^stay out of, ^steer clear of,
        ^refrain from, ^hold off on, we can't use, we cannot use, you can't use, you cannot use, we can't change,
        we can't break, we can't add, not allowed to, there's no need to, you don't need to, i don't need you to,
        ^what not to do, 不要, ^别, 千万别, 也别, 就别, 先别, 禁止, 严禁, 不准, 不许, 不得, 不可以, 不能, 请勿, 避免,
        不用, 不需要, 不想, 不希望, 不应该, 不允许, 不必, 无需, 切勿, 你别, 绝不""",
    "banned": "is forbidden, are forbidden, is banned, not allowed, off limits, is out of scope, are out of scope",
    "rule": """^always, ^only, ^keep, ^remember, ^prefer, ^stick to, ^stick with, must, has to, needs to be,
        should always, should only, we always, you always, we only, from now on, going forward, in future, at all times,
        i prefer, i'd prefer, i'd rather, i told you, can you always, could you always, i want you to always,
        make sure to, make sure you, i'll handle, i will handle, i'll take care of, leave that to me, ^rule$, ^rules$,
        ^ask me before, ^ask before, ^check with me, ^whatever you do, as a rule, every time you, whenever you,
        ^before you, ^before committing, ^all new, ^every new, have to stay, needs to stay, should stay, should remain,
        needs to work on, stays as it is, stay as they are, non negotiable, is mandatory, is a requirement,
        ^constraints$, 必须, 务必, 一定要, 一律, 始终, 永远, 以后都, 今后, 从现在, 记得, 记住, 只能, 只用, 保持, 保留,
        确保, 我自己, 先问我, 每次都, 统一用, 都要, ^规则$, ^约束$""",
    "in_person": "myself, ourselves, manually, by hand",
    "retract": """^forget what i said, ^ignore what i said, ^disregard, i take back, no longer applies, is lifted,
        ^forget the rule, ^ignore the rule, ^forget my, ^ignore my, ^drop the rule, 我收回, 不再适用, 作废""",
    "passing": "for today, for tomorrow, this time, 今天, 这次",
    "permit": """is fine, are fine, is ok, is okay, are ok, is allowed, are allowed, you can, you may, we can now,
        feel free, it's fine to, it's ok to, ok to, okay to, fine to, ^go ahead and, ^allow, ban is lifted, lift the,
        no longer applies, ^forget the rule, ^ignore the rule, 可以, 允许, 解除, 没关系""",
    "norm": """should, need to, needs to, i want, i'd like, we want, supposed to, deliberate, intentional, on purpose,
        manually, myself, too much, too many, too long, better, important, we will, we'll, too, not enough,
        priority, keep in mind, make sure, ensure, 应该, 需要, 希望,
        想要, 故意, 自己, 比较好, 太""",
    "choice": """^use, let's use, let's go with, go with, we'll use, switch to, decided, settled on, chose, i like,
        go back, put it back, 采用, 改用, 改成, 改为, 决定, 选择, 就用, 换成""",
    "reversal": """actually, instead$, on second thought, scratch that, changed my mind, after all, 算了, 还是用, 改用,
        换成""",
    "contrast": "instead of, rather than, ^not, no longer, 而不是, 而非, 不再, 取代",
    "undo": """remove, removed, revert, reverted, drop, dropped, undo, replaced, get rid of, rolled back, 移除, 删除,
        删掉, 拿掉, 去掉, 清掉, 还原, 回滚""",
    # How a user steers.
    "request": """^add, ^fix, ^implement, ^build, ^create, ^make, ^write, ^move, ^change, ^update, ^refactor, ^rename,
        ^replace, ^migrate, ^support, ^investigate, ^find, ^review, ^remove, ^get, ^port, can you, could you, can we,
        could we, help me, i want, i need, we need, i'd like, let's, ^register, ^set up, ^put, ^show, ^convert,
        ^improve, ^tidy, ^clean up, ^switch, ^enable, ^delete, 帮我, 实现, 实作, 添加, 新增, 加上, 修复, 修正, 修改,
        改成, 重构, 我要, ^把, 我想要, 我想把, 我想加""",
    "new_goal": """new goal, new task, next task, the goal is, my goal, our goal, ^goal, change of plan, forget that,
        different task, let's move on to, 新任务, 新目标, 目标是, 下一个任务, 换个任务""",
    "assent": """^yes, ^yeah, ^yep, ^yup, ^sure, ^agreed, go ahead, do it, do that, do this, please do, sounds good,
        lgtm, ^ok$, ^okay$, ^好$, ^好的, ^好啊, ^对$, ^是的, ^可以$, ^行$, ^同意, 就这样""",
    "objection": """^no$, ^nope, ^no it, ^no i, ^wait, ^wrong, that's wrong, not what i, go back, put it back,
        change it back, revert that, revert it, undo that, ^不对, ^不是, 可是, ^不$, 改回, 撤销""",
    "complaint": """still fails, still failing, still broken, still not, still doesn't, still the same, still happens,
        still get, still see, ^it still, ^it's still *ing, doesn't work, didn't work, does not work, did not work,
        not working, didn't help, same error, same problem, no luck, no change$, no difference, no output, no effect,
        还是不行, 还是一样, 还是有, 还是会, 还是没, 还是存在, 依然, 仍然, 没有用, 没用, 没解决""",
    "resume": """carry on, go on, continue, keep going, proceed, resume, pick up, where were we, where we left,
        try again, what's next, 继续, 接着, 下一步动作""",
    "chore": """commit, commits, push, rebase, merge, pr, pull request, feedback, comments, lint, ci, checks, comment,
        提交, 推送, 合并""",
    "courtesy": """thanks, thank you, hello, ^hi, ^great, ^nice, ^perfect, good question, good point, good call,
        good catch, you're right, you were right, sorry, let me know, makes sense, no problem, no worries, no thanks,
        understood, noted, got it, agreed, 谢谢, 你好, 抱歉, 没错, 明白, 收到""",
    # How sure the speaker is.
    "hedge": """maybe, perhaps, might, not sure, don't know, don't think, do not know, idk, i wonder, what if, probably,
        possibly, never mind, don't worry, don't understand, don't see, don't mind, don't get, i thought, no idea,
        no clue, 也许, 或许, 可能, 不知道, 不确定, 大概, 怀疑""",
    "question": """^why, ^what, ^what's, ^how, ^where, ^is it, ^is there, ^is the, ^is this, ^are there, ^are these,
        ^are you, ^does, ^do we, ^do i, ^do you, ^did you, ^should we, ^should i, ^isn't, ^aren't, ^don't you,
        ^don't we, ^shouldn't, 吗$, 呢$, 为什么, 是不是, 要不要, 能不能, 可不可以, 有没有, 怎么样, 是什么, 请问""",
    "proposal": """i'd, i would, would, could, option, options, consider, alternatively, ^if, wouldn't, 方案, 如果,
        考虑, 或者""",
    "advice": """i recommend, i'd recommend, i suggest, i'd suggest, my recommendation, i propose, i'd go with, 建议,
        推荐""",
    "offer": """want me to, shall i, should i, if you want, would you like, do you want, i can, say the word, 要我,
        需要我, 要不要, 是否要""",
    "narration": """let me, i'll, i will, i'm going to, ^now i, ^i see, here's, here is, here are, ^looking at,
        ^now let's, ^let's, i need to, ^now to, 让我, 我来, 我先, 如下, 以下, 现在来""",
    # What the agent reports.
    "done": """added, fixed, implemented, created, updated, changed, moved, renamed, now, done, complete, works, 完成,
        已, 修好, 现在, 新增, 加了""",
    "shipped": "committed, pushed, merged, opened, released, deployed, pr, branch, 已提交, 已推送, 已合并",
    "verified": "pass, passes, passed, passing, verified, validated, clean, green, no errors, no issues, 通过, 成功",
    "cause": """because, root cause, caused, the bug, the problem, the issue, the fix, turns out, the reason, so, 因为,
        根因, 根本原因, 原因, 导致, 修法, 解法, 所以""",
    "attempt": "tried, attempted, first attempt, 试了, 试过, 尝试",
    "failure": """failed, fails, failing, broke, broken, cannot, can't, doesn't, does not, didn't, did not, won't,
        blocked, wrong, bug, 失败, 无效, 无法, 不行, 报错""",
    "bound": """only, never, always, default, defaults, unless, until, opt in, stays, keeps, kept, preserves, unchanged,
        只, 默认, 预设, 维持, 不变, 仍""",
    "open": """is left, are left, what's left, remaining, remain$, remains$, remains to, not yet, yet$, still needs,
        still need, still fails, still to, next step, next steps, ^next, next up, is next, to do$, in progress,
        haven't, have not, untested, not pushed, deferred, did not run, didn't run, pre existing, still open,
        left to do, not done, uncommitted$, follow up$, follow up pr, pending$, still pending, is pending,
        are pending, 还没, 尚未, 剩下, 还剩, 还需, 下一步, 接下来, 待办, 未完成""",
    "still": "still, currently, for now, 目前, 暂时, 仍",
    "backref": """^that, ^that's, ^this is, ^this means, ^it, ^it's, ^they, ^those, ^these, ^both, ^which, ^so it,
        ^so that, ^otherwise, ^because, ^这是, ^这样, ^它, ^因为, ^这, ^也就是""",
    "personal": "i, i'm, i've, we, we're, we've, me, my, our, you, your, 我, 你",
    "opinion": "i think, i feel, i guess, i figure, feel like, i wish, i'd say, 我觉得, 感觉, 我认为",
    "pointer": "it, this, that, them, those, these, 这个, 那个, 这样, 它",
}

GOAL_HEADINGS = ("goal", "objective", "task", "summary", "context", "目标", "任务", "背景")

# Skipped at the start of a clause, so that "ok, but please don't" still begins with "don't".
OPENERS = "and but so also then now just please ok okay oh ah hmm well actually again 请 也 但 那 先"

# Verbs that say little about a rule's subject: "never use Redis" and "Redis is fine" are about the same thing.
LIGHT_VERBS = {
    "use": "use 使用 用",
    "add": "add introduce 引入 添加",
    "edit": "touch change edit modify alone 修改 改动 改 动 碰",
}

STOP_WORDS = """a about after again all also am an and any anything anymore are as at be because been before being both
    but by can cant could did didnt do does doesnt doing done down dont each else even ever every for from get go going
    good got had havent has have here how i id if ill im in into is isnt it its ive just left let lets remaining like
    make me more much must my need never always no not now of off oh ok okay on one only or other our out over please
    really right same see should shouldnt so some something still sure than thank thanks that thats the their them then
    there theres these they thing things think this those to too up us very want was way we well were what whats when
    where which while who why will with would yeah yes yet you your youre actually instead carry continue ahead fine"""
STOP_CHARACTERS = "的了吗呢吧啊我你他它们这那是在和与就都也还很把被让给请不要别个一有没可以会用好再"

TRADITIONAL = (
    "絕統試嘗適廢終規則約暫時銷覺別萬嚴準許請應該務須遠後從現記確沒關較採為決選擇換還刪滾幫實復"
    "構標個對這樣舊繼續著動併謝錯懷嗎麼問慮議薦讓來過導敗無報認預設維變辦們與給會係",
    "绝统试尝适废终规则约暂时销觉别万严准许请应该务须远后从现记确没关较采为决选择换还删滚帮实复"
    "构标个对这样旧继续着动并谢错怀吗么问虑议荐让来过导败无报认预设维变办们与给会系",
)
