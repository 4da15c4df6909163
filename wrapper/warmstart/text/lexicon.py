"""How people put things, in English and Chinese. A match may label, order or shorten text, and never rewrites it.

Each cue is a pattern for folded text: lower case, no apostrophes, simplified characters. `^` and `$` are the ends of a
clause, whose opening words, such as "ok" and "please", have been skipped. `<` and `>` are the ends of an English word.
"""

# "Never happens" and "always failed" report something; "never log" and "always pass" are orders.
_VERB = r"(?!\w{2,}(?:[^su]s|[^e]ed)>|(?:mind|seen|saw|got|been|had|was|the|an?)>)\w"
_NO_ORDER = "know|think|worry|see|understand|get|mind|remember|recall|care|have|like|you|we|they|i"
_PERSON = "(?:we|you)"

CUES = {
    # What the user wants to hold from now on.
    "ban": rf"""^(?:do not|dont)> ?(?!(?:{_NO_ORDER})>)\w|^never {_VERB}|^avoid>|^lets not>|^stop \w+ing>
        |^no (?:new|more|need to)>|^no .{{3,60}} please$|^(?:can|could) you (?:not|stop)>|^leave .{{1,60}} alone$
        |^hands off>|^under no circumstances>|<must(?: not|nt| never)>|<should never>|<{_PERSON} should(?: not|nt)>
        |^(?:i|we) (?:dont|do not) want>|<{_PERSON} (?:cant|cannot) (?:use|change|break|add|touch)>
        |<(?:is|are) (?:forbidden|not allowed|off limits)>
        |(?<!要)不要|^(?:你|千万|先)?别(?!的|人|名)|^不用|禁止|严禁|不准(?!确)|不许|不得(?!不)|不允许|^切?勿""",
    "duty": rf"""^always {_VERB}|^only (?:ever )?(?:use|run|edit|change|touch|commit|push)>|<should always>
        |<must (?!have>|be (?!\w+ed>))|<from now on>|<going forward>|^(?:ask|check with) (?:me )?(?:first|before)>
        |^(?:ill|i will) .{{1,60}} (?:myself|manually|by hand)$|^important$
        |^keep .{{1,60}} (?:short|small|simple|minimal|as is|unchanged|compatible)$
        |必须|务必|一定要|一律|以后都|今后|从现在|^永远|^始终|只能用|统一用|先问我""",
    "list_of_rules": r"^(?:do not|dont|never|always|avoid|rules|constraints|不要|禁止|必须|规则|约束)$",
    "lasting": r"<(?:never|always|ever|from now on|going forward|every time)>|永远|始终|以后|今后|从现在|一律|每次",
    "passing": r"<(?:yet|right now|just tell me)>|先别|先不",
    "permit": r"""<(?:is|are) (?:fine|ok|okay|allowed)>|^(?:you|we) (?:can|may)>(?! not)|<go ahead and>
        |<feel free to>|^(?:its )?(?:fine|ok|okay) to>|(?<![不可])可以(?!不)|(?<!不)允许""",
    "is_fine": r"<(?:is|are) (?:fine|ok|okay)>|可以[了啦]?$",
    "retract": r"""^(?:forget|ignore|disregard) (?:what i said|my|the rule)>|<no longer applies>|<is lifted>
        |我收回|不再适用|作废""",
    "negation": r"<(?:not|no|never|dont|instead of|rather than)>|不|别",
    "unable": r"<(?:couldnt|cant|cannot|didnt|unable)>|没|未",
    "except": r"<(?:except|but|apart from|other than)>|除了",
    "limit": r"<(?:only|except|just|but|unless)>|只|除了|但",
    # How the user steers.
    "request": r"""^(?:can|could|would|will) (?:you|we)>|^(?:lets|i want|i need|we need|id like|help me)>
        |帮我|^把|^能不能|^可不可以""",
    "order": r"^(?:add|write|rewrite|make|fix|implement|move|remove|replace|create|build|refactor|update|convert)>",
    "brief": r"<(?:i|we) (?:need|want)>|<(?:task|requirements)>|需求|要求|任务",
    "report": r"<why>|为什么|提示|报错",
    "question": r"""^(?:why|what|whats|how|where|wheres|which|isnt|arent|does)>
        |^(?:is|are|do|did|should) (?:i|we|you|it|there|the|this|that|these)>
        |[吗呢]$|为什么|是不是|要不要|有没有|怎么""",
    "hedge": r"<(?:maybe|perhaps|not sure|idk|i wonder|what if|i guess|i thought)>|也许|或许|不知道|不确定",
    "assent": r"""^(?:yes|yeah|yep|yup|sure|agreed|ok|okay|go ahead|do it|do that|sounds good)>
        |^(?:好|好的|好啊|对|是的|可以|行|同意)$""",
    "choice": r"^(?:lets|well|we will) (?:use|go with)>|^(?:use|go with|switch to)>|采用|改用|就用|换成",
    "reversal": r"<(?:instead|switch|scratch that|no longer)>|^forget>|改用|换成|改成",
    "second_thought": r"<(?:actually|on second thought|after all)>|算了",
    "undo": r"""^(?:(?:can you|lets) )?(?:revert|undo|roll back|go back(?= to (?:the old|the previous|how)|$)
        |(?:put|change) \w+ back)>|<remove .{1,60} again$|^(?:帮我|先|把.{1,20})?(?:撤销|撤回|回滚|还原|改回)""",
    "complaint": r"""<still (?:fail\w*|broken|not|doesnt|the same|happen\w*|get\w*|see\w*|crash\w*)>
        |<(?:doesnt|didnt|does not|did not) (?:work|help)(?: either| for me)?$|<not working>
        |<same (?:error|problem)>|^no luck>|(?:还是|依然|仍然)(?:不|没|会|有|一样|存在|失败)|没有?(?:用|解决)$""",
    "pointer": r"<(?:it|that|this|them|those|these|also|too|again|another)>|这个|那个|这样|它|也",
    "enclosure": r"^(?:here is|heres|here are|this is|below is)>|<(?:below|pasted|readme|docs)>|这是|以下|下面",
    "reported": r"<(?:says?|said|wrote|writes|sent|sends|from)>|说|发来|写道",
    "new_task": r"^(?:new|next|another|different) (?:task|goal)>|^lets move (?:on )?to>|新任务|下一个任务|换个任务",
    "review": r"^(?:(?:can|could) you |lets |(?:do|run) an? |/)?(?:code.)?review>|^(?:帮我)?(?:审查|审核|评审)",
    "fix": r"<(?:fix|address|apply|do|handle)>|修|改|处理",
    "defer": r"<(?:later|postpone|defer|for now|follow.up)>|以后|之后|稍后|暂",
    "decline": r"<(?:skip|ignore|leave|not|dont|wont|fine|intended)>|不|别|跳过|忽略",
    "all": r"<(?:all|them|everything|both|findings|rest)>|全部|都|这些",
    # What the agent reports.
    "dead_end": r"""<(?:ruled|rules?) out>|<(?:not|isnt|wasnt) (?:the|a) (?:root )?(?:cause|problem|culprit|issue)>
        |^it(?: is|s| was) not>|^it (?:isnt|wasnt)>|^i tried>|<red herring>
        |<(?:didnt|did not|doesnt|does not|wont) (?:work|help)>(?! when| if)
        |排除了?.{0,12}(?:可能|原因|问题)|已排除|不是.{0,12}(?:问题|原因)|(?:试了|试过).{0,30}(?:但|不行)|没有效果|行不通""",
    "left": r"""<(?:is|are) (?:left|next)$|^next(?: steps?| up)?$|^(?:the )?next step>|^(?:remaining|whats left|to ?do)$
        |<not yet>|<(?:not|havent) .{1,60} yet$|<still needs?>|(?:还没|尚未)(?!.*就)|还剩|剩下|下一步|待办""",
    "caveat": r"""<(?:not|nothing|cant|cannot|couldnt|didnt|still|fail\w*|blocked|uncommitted|commit\w*|pushed|pass\w*)>
        |未|没|失败|提交|通过""",
    "offer": r"^(?:if you want|i can|say the word|let me know|want me to)>|要我|需要我",
}

OPENERS = r"(?:(?:and|but|so|also|then|now|just|please|ok|okay|oh|ah|hmm|well|actually) |[请也但那就])*"

# Verbs that say little about a rule's subject: "never use Redis" and "Redis is fine" are about the same thing.
VERB_SENSES = {"use": "<(?:use|using)>|使用|用", "edit": "<(?:touch|change|edit|modify|alone)>|修改|改动|改|动|碰"}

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
