from reportgen.records.findings import Evidence, Share


class OftenWrong(Evidence):
    section = "wrong_rows"
    share: Share
