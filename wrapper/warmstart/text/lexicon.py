"""How people put things, in English and Chinese.

A match may choose what to quote, or take a plain order for a rule. It never labels a quotation, and never lifts,
reverses or closes anything. A wording belongs here only if real sessions use it, or if it is the plainest way to say
what its cue stands for.

Each cue is a pattern for folded text: lower case, no apostrophes, simplified characters. `^` and `$` are the ends of a
clause, whose opening words, such as "ok" and "please", have been skipped. `<` and `>` are the ends of an English word.
"""

# "Never happens" and "always failed" report something; "never log" and "always pass" are orders.
_VERB = r"(?!\w{2,}(?:[^su]s|[^e]ed)>|(?:mind|seen|saw|got|been|had|was|the|an?)>)\w"
_NO_ORDER = "know|think|worry|see|understand|get|mind|remember|recall|care|have|like|you|we|they|i"

CUES = {
    # Orders, which become rules, and how long they hold.
    "ban": rf"""^(?:do not|dont)> ?(?!(?:{_NO_ORDER})>)\w|^never {_VERB}|^avoid>|^stop \w+ing>
        |^no (?:new|more|need to)>|^no .{{3,60}} please$|^leave .{{1,60}} alone$|^can you not>|^we cant use>
        |<must(?: not| never)>|<should never>|<(?:we|you) should(?: not|nt)>|^i dont want>|<(?:is|are) off limits>
        |(?<!要)不要|^(?:千万|先)?别(?!的|人|名)|^不用|禁止|^勿""",
    "duty": rf"""^always {_VERB}|^only (?:use|change)>|<should always>|<must (?!have>|be (?!\w+ed>))|<from now on>
        |^ask (?:me )?(?:first|before)>|^ill .{{1,60}} (?:myself|manually)$|^important$
        |^keep .{{1,60}} (?:short|simple)$|必须|一定要|以后都|^永远|先问我""",
    "list_of_rules": r"^(?:do not|dont|never|always|rules|constraints|不要|规则)$",
    "lasting": r"<(?:never|always|ever|from now on|every time)>|永远|以后|每次",
    "declaration": r"""<from now on>|^remember$|^remember that (?!.*<(?:we|i|you) \w+ed>)|^remember to (?:always|never)>
        |^in this (?:project|repo|repository|codebase) we (?:use|never|always|dont)>|从现在起|^记住$""",
    "beyond_the_task": r"""^in this (?:project|repo|repository|codebase)>|<going forward>|^in (?:the )?future>
        |^以后|^今后""",
    "one_off": r"<(?:this once|this time|for now|today|for this \w+)>|这次|今天|暂时",
    "passing": r"<(?:yet|right now)>|先别|先不",
    # Later words that are quoted after the rule, the choice or the work that they are about.
    "permit": r"<(?:is|are) (?:fine|allowed)>|^(?:you|we) (?:can|may)>(?! not)|(?<![不可])可以(?!不)",
    "is_fine": r"<(?:is|are) fine>|可以了?$",
    "retract": r"^forget>",
    "reversal": r"<(?:instead|no longer)>|^switch>|改用|改成",
    "second_thought": r"<(?:actually|after all)>",
    "undo": r"""^(?:(?:can you|lets) )?(?:revert|undo|go back(?= to (?:the old|the previous|how)|$)|put \w+ back)>
        |^i(?:ve| have)? (?:reverted|undid|rolled back)>|<remove .{1,60} again$|^撤销""",
    "complaint": r"<still fail|(?:还是|依然)(?:不|没|会|有|一样|存在)|没有?解决$",
    # What kind of message it is.
    "negation": r"<(?:not|no|never|dont|instead of|rather than)>|不|别",
    "limit": r"<(?:only|just|but|unless)>|只",
    "request": r"^(?:can|could) (?:you|we)>|^(?:lets|i want|i need|we need|id like|help me)>|帮我|^把",
    "order": r"^(?:add|write|rewrite|make|fix|implement|move|remove|replace|create|build|refactor|update)>",
    "report": r"<why>|为什么|提示",
    "question": r"""^(?:why|what|whats|how|where|wheres|which|isnt|does)>
        |^(?:is|are|do|did|should) (?:i|we|you|it|there|the|this|that|these)>
        |[吗呢]$|是不是|有没有|怎么""",
    "hedge": r"<(?:maybe|not sure|idk|i wonder|i guess|i thought)>|不知道|不确定",
    "assent": r"^(?:yes|yeah|ok|okay|go ahead|do it|do that)>",
    "choice": r"^(?:lets )?use>|采用|改用|就用",
    "pointer": r"<(?:it|that|this|them|those|these|also|too|again|another)>|这个|那个|这样|它|也",
    "new_task": r"^new task>|^lets move (?:on )?to>|新任务",
    "review": r"^(?:can you |/)?(?:code.)?review>",
    # What introduces a paste, or a brief of the user's own.
    "brief": r"<(?:i|we) (?:need|want)>|<(?:task|requirements)>|需求|要求",
    "enclosure": r"^(?:here is|heres|here are|this is|below is)>|<(?:below|readme|docs)>|这是|以下|下面",
    "reported": r"<(?:says?|said|wrote|writes|sent|sends|from)>|说|发来",
    # The agent's sentences that are worth quoting by themselves.
    "dead_end": r"""<rules? out>|<not the cause>|^it(?: is|s| was) not>|^it (?:isnt|wasnt)>|^i tried>
        |<red herring>|<(?:didnt|doesnt|wont) (?:work|help)>(?! when| if)|不是.{0,12}问题""",
    "left": r"""<(?:is|are) (?:left|next)$|^next(?: steps?| up)?$|^(?:the )?next step>|^whats left$
        |(?:^|<is |<are )(?:still|left) to do$|<not yet>|<not .{1,60} yet$|<still needs?>
        |(?:还没|尚未)(?!.*就)|下一步""",
    "nothing": r"^(?:nothing(?: else| more)?|none|无|没有了?)$",
    "caveat": r"""<(?:not|nothing|cant|cannot|couldnt|didnt|still|fail\w*|blocked|uncommitted|commit\w*|pushed|pass\w*)>
        |未|没|失败|提交|通过""",
    "offer": r"^(?:if you want|i can|say the word|let me know|want me to)>",
}

OPENERS = r"(?:(?:and|but|so|also|then|now|just|please|ok|okay|oh|ah|hmm|well|actually) |[请也但那就])*"

# Verbs that say little about a rule's subject: "never use Redis" and "Redis is fine" are about the same thing.
VERB_SENSES = {"use": "<(?:use|using)>|使用|用", "edit": "<(?:touch|change|edit|modify|alone)>|修改|改动|改|动"}

STOP_WORDS = """a about actually after again ahead all allowed also always am an and any anything anymore are as at be
    because been before being both but by can cant could did didnt do does doesnt doing done dont each else even ever
    every fine for from get go going good got had has have here how i id if ill im in instead into is isnt it its ive
    just let lets like make may me more much must my need never no not now of off oh ok okay on one only or other our
    out over please really right same see shall should so some something still sure than thank thanks that thats the
    their them then there these they thing things think this those to too up us very want was way we well were what
    whats when where which while who why will with would yeah yes yet you your"""
STOP_CHARACTERS = "的了吗呢吧啊我你他它们这那是在和与就都也还很把被让给请不要别个一有没可以会用好再"

# A message with no other words than these continues a task, and starts none.
ROUTINE = """carry continue keep proceed resume retry try next item step work works fix update check add run create open
    start implement finish commit push rebase merge amend pr pull request branch change changes feedback comment review
    address lint ci test fail issue problem error great nice perfect hi hello look left last first use
    继续 接着 提交 推送 合并 下一步 修复 谢谢 问题"""

TRADITIONAL = (
    "統試適廢終規則約暫時銷別萬嚴準許請務須遠後從現確沒採為選擇換還刪滾幫復個對這樣繼續著動併謝嗎麼問來過敗辦們與給會審評處決題",
    "统试适废终规则约暂时销别万严准许请务须远后从现确没采为选择换还删滚帮复个对这样继续着动并谢吗么问来过败办们与给会审评处决题",
)
