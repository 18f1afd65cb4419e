from dataclasses import replace

from reportgen.engine.classification import ManyClasses
from reportgen.engine.formulas import labels
from reportgen.engine.metric import Paired


class Agreement(ManyClasses):
    name = "agreement"
    metrics = (replace(labels.kappa, compared=Paired()), labels.accuracy)
    skill_metrics = ("kappa",)
    example_gate = "kappa>=0.6"

    def headline(self, metrics, priority, imbalance):
        return ["kappa", "accuracy"]


TASK = Agreement()
