"""How a binary model is shown."""

from collections.abc import Iterator

from reportgen.document.blocks import Block, Table
from reportgen.document.sections import metrics
from reportgen.document.text.advice import goal_names, no_model, rule_name
from reportgen.document.text.decision import lead_decision
from reportgen.document.text.subject import counts, real_recall, recommended
from reportgen.document.view import Contribution, TaskView
from reportgen.tasks.binary.record import PoorThreshold
from reportgen.tasks.binary.show import explorer, gains, outcomes, scores, thresholds
from reportgen.tasks.binary.show.advice import notes
from reportgen.tasks.binary.show.costs import cost_curves
from reportgen.tasks.binary.show.options import options_table

_SAID = ("recall", "precision", "false_positive_rate")


class BinaryView(TaskView):
    sections = {
        "confusion": outcomes.two_classes,
        "scores": scores.scores,
        "explorer": explorer.explorers,
        "thresholds": thresholds.thresholds,
        "gains": gains.gains,
        "prevalence": lambda subject: gains.prevalence(subject.as_measured),
    }

    def fact(self) -> str:
        say, positives = self.say, self.result.truth.classes[-1]
        name, share = (
            self.subject.quoted(self.subject.label(positives.label)),
            say.numbers.share(positives.share),
        )
        share = say("format.weighted_share", share=share) if self.result.weighted else share
        # A bare code such as 1 does not say what it stands for.
        key = "first.cases" if name == self.subject.positive else "first.positives"
        return say(key, name=name, n=positives.rows, share=share)

    def alarm(self, who: str) -> str:
        subject, now = self.subject, counts(self.model)
        cases = subject.cases(now.fn, self.result.positive)
        return (
            ""
            if now.tp or subject.is_moved(self.model)
            else self.say("verdict.finds_none", n=now.fn, who=who, cases=cases, kind=subject.positive)
        )

    def answers_as_well_as_it_ranks(self) -> bool:
        return super().answers_as_well_as_it_ranks() and not self.subject.finding(PoorThreshold, self.model)

    def headline(self, who: str) -> str:
        """Both sides are always said, so that two samples of one model read alike."""
        subject, say, now = self.subject, self.say, counts(self.model)
        cost, real = self.model.metrics.get("cost"), real_recall(subject, self.model)
        if cost and cost.saves_nothing:
            return say("verdict.no_saving", who=who, instead=no_model(subject))
        values = {"who": who, "grade": self.grade(self.skill()), "positive": subject.positive}
        if not now.tn + now.fn:
            return say("verdict.flags_all", **values)
        if cost and cost.baseline and not real:
            is_clear, saved = (
                cost.high is not None and cost.high < cost.baseline,
                1 - cost.defined / cost.baseline,
            )
            key = "verdict.saves" if is_clear else "verdict.unclear_saving"
            return say(key, who=who, share=say.numbers.share(saved))
        shown = {name: say.show(name, self.model.metrics[name]).value for name in _SAID}
        shown["recall"] = say.show("recall", real).value if real else shown["recall"]
        # Where negatives are rare, nearly every alert is right whatever the model does.
        is_flattered = self.model.metrics["precision"].caveat
        return say(
            "verdict.two_sides_rare_negatives" if is_flattered else "verdict.two_sides",
            negative=subject.negative,
            **values,
            **shown,
        )

    def action(self) -> str:
        if not self.subject.is_moved(self.model):
            return ""
        at = counts(self.model)
        share = self.subject.share(at.tp + at.fp, at.tp + at.fp + at.tn + at.fn)
        return self.say("advice.flag", share=share, unit=self.subject.unit)

    def worth(self) -> str:
        say, advice, choice = self.say, self.result.advice, recommended(self.model)
        reason = ""
        if self.model.goals == "assured" and advice and advice.action != "withheld":
            is_new = any(goal.met_today is False for goal in self.result.models[0].thresholds)
            key = "advice.gives_goals_at_last" if is_new else "advice.gives_goals"
            reason = say(key, goals=goal_names(self.subject), today=say("today.against"))
        elif self.subject.is_moved(self.model) and choice and choice.rule in ("max_f1", "youden"):
            reason = say("advice.only_balances")
        elif self.subject.is_moved(self.model) and choice and choice.rule.startswith("favour_"):
            reason = say("thresholds.chosen_for", goal=rule_name(self.subject, choice, "goal"))
        cost, dearer = self.model.metrics.get("cost"), ""
        if cost and cost.saves_nothing and self.model.goals and not self.model.is_worthless:
            dearer = say("advice.dearer_than_none", instead=no_model(self.subject))
        return say.sentences(super().worth(), reason, dearer)

    def table(self) -> Table | None:
        return options_table(self.subject) or super().table()

    def detail(self) -> str:
        told = [] if options_table(self.subject) else [*self._counts(), self._today(), self._cost()]
        return self.say.sentences(*told, self.subject.weighting)

    def _today(self) -> str:
        say, today = self.say, self.subject.today.result.models[0]
        if not self.subject.is_moved(self.model) or today.name != self.model.name:
            return ""
        at = counts(today)
        key = "verdict.instead_of" if at.tp + at.fp else "verdict.instead_of_nothing"
        return say(key, today=say("today.at"), **thresholds.in_counts(self.subject, at))

    def _cost(self) -> str:
        if "cost" not in self.model.metrics:
            return ""
        shown = self.say.show("cost", self.model.metrics["cost"])
        return self.say("verdict.costs", cost=shown.value, per=self.subject.per, baseline=shown.baseline)

    def _counts(self) -> Iterator[str]:
        subject, say, now, result = self.subject, self.say, counts(self.model), self.result
        alarms = say("verdict.false_alarms", n=now.fp) if now.fp else say("verdict.no_false_alarms")
        negatives = subject.cases(now.fp + now.tn, result.classes[0])
        if not now.tp + now.fn:
            yield say("verdict.only_alarms", alarms=alarms, cases=negatives)
            return
        if not now.tp:
            yield say("verdict.all_alerts_false", alarms=alarms) if now.fp else say("verdict.flags_nothing")
            hope = (
                "ranking_has_skill"
                if self.model.beats_baseline and not self.model.is_worthless
                else "no_better_than_nothing"
            )
            yield say(f"verdict.{hope}") if now.tn + now.fp else ""
            return
        positives = subject.cases(now.tp + now.fn, result.positive)
        yield say("verdict.catches", caught=say.numbers.count(now.tp), cases=positives, alarms=alarms)
        if now.fp > now.tn:  # where negatives are rare, their count alone would sound harmless
            yield say("verdict.most_negatives", share=subject.share(now.fp, now.fp + now.tn), cases=negatives)
        if result.priority == "recall" and now.fn:
            yield say("verdict.misses_matter", n=now.fn)
        if result.priority == "precision" and now.fp:
            yield say("verdict.alarms_matter", share=subject.share(now.fp, now.tp + now.fp))

    def pictures(self) -> list[Block]:
        subject, model = self.subject, self.model
        first, lead = outcomes.four_outcomes(subject, model, plain=True), lead_decision(subject)
        rivals = [subject.model(name) for name in (lead.reference, lead.model)] if lead else [model]
        if curves := cost_curves(subject, rivals):
            return [first, curves]
        if lead and lead.is_at_thresholds and any(m.precision_recall for m in rivals):
            return [first, scores.trade_offs(subject, rivals, [lead.theirs, lead.ours])]
        return [
            first,
            (scores.trade_off if model.precision_recall else metrics.against_baseline)(subject, model),
        ]


SHOW = Contribution(view=BinaryView, notes=notes)
