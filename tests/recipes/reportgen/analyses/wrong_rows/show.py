from reportgen.document.blocks import Prose
from reportgen.document.view import Contribution

SHOW = Contribution(sections={"wrong_rows": lambda subject: [Prose([subject.say("wrong_rows.text")])]})
