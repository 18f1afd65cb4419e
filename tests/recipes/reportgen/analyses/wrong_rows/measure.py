from reportgen.analyses.wrong_rows.record import OftenWrong

from reportgen.engine.features import Analysis
from reportgen.engine.rules.rule import Passed, model_rule


@model_rule
def often_wrong(model, result, population):
    """Over a fifth of the answers are wrong."""
    matrix = population.whole.models[result.models.index(model)].matrix
    share = matrix.weight.missed.sum() / matrix.weight.actual.sum()
    return OftenWrong(share=share) if share > 0.2 else Passed()


ANALYSIS = Analysis(challenges=(often_wrong,))
