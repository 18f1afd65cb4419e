"""Where the worst rows are listed."""

from reportgen.document.blocks import Block, Prose
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution


def mistakes(subject: Subject) -> list[Block]:
    say, most = subject.say, subject.result.mistakes
    if most is None:
        return []
    key = f"mistakes.kinds.{subject.result.task}"
    kinds = say(key if say.has(key) else "mistakes.kinds.other")
    ranked = not subject.result.classes or any(model.score_kind for model in subject.result.models)
    told = say("mistakes.listed", n=most, kinds=kinds), say("mistakes.use" if ranked else "mistakes.unranked")
    return [Prose([say.sentences(*told, say("mistakes.private"))])]


SHOW = Contribution(sections={"mistakes": mistakes})
