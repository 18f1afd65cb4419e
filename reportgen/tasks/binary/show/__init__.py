"""How a binary model is shown."""

import math
from collections.abc import Iterator

from reportgen.document.blocks import Block
from reportgen.document.sections import metrics
from reportgen.document.text.decision import goal_names, no_model, rule_name
from reportgen.document.text.subject import counts, real_recall
from reportgen.document.view import Contribution, TaskView
from reportgen.tasks.binary.record import PoorThreshold
from reportgen.tasks.binary.show import explorer, gains, outcomes, scores, thresholds
from reportgen.tasks.binary.show.advice import advice


class BinaryView(TaskView):
    sections = {
        "confusion": outcomes.two_classes,
        "scores": scores.scores,
        "explorer": lambda subject: explorer.explorers(subject.at_rate),
        "thresholds": lambda subject: thresholds.thresholds(subject.at_rate),
        "gains": gains.gains,
        "prevalence": gains.prevalence,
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
            if now.tp
            else self.say("verdict.finds_none", n=now.fn, who=who, cases=cases, kind=subject.positive)
        )

    def answers_as_well_as_it_ranks(self) -> bool:
        return super().answers_as_well_as_it_ranks() and not self.subject.finding(PoorThreshold, self.model)

    def headline(self, who: str) -> str:
        subject, now = self.subject, counts(self.model)
        cost, real = self.model.metrics.get("cost"), real_recall(subject, self.model)
        if cost and cost.baseline and (cost.value or 0) >= cost.baseline:
            return self.say("verdict.no_saving", who=who, instead=no_model(subject))
        if real and (real.value or 0) < 0.5 <= now.tp / (now.tp + now.fn):
            key = "misses_most"
        elif not now.tn + now.fn:
            key = "flags_all"
        elif poor := subject.finding(PoorThreshold, self.model):
            too_high = poor.then.tp > now.tp
            key = (
                "threshold_low" if not too_high else "threshold_most" if now.fn > now.tp else "threshold_high"
            )
        elif cost and cost.baseline and not real:
            clear, saved = (cost.high or math.inf) < cost.baseline, 1 - (cost.value or 0) / cost.baseline
            return self.say(
                "verdict.saves" if clear else "verdict.unclear_saving",
                who=who,
                share=self.say.numbers.share(saved),
            )
        elif now.fp > now.tn:
            key = "flags_most_negatives"
        elif now.fp > now.tp and (self.result.priority == "precision" or now.tp >= now.fn):
            key = "mostly_false_alarms"
        else:
            key = "misses_most" if now.fn > now.tp else "separates"
        classes = {"positive": subject.positive, "negative": subject.negative}
        return self.say(f"verdict.{key}", who=who, grade=self.grade(self.skill()), **classes)

    def detail(self) -> str:
        return self.say.sentences(*self._counts(), *self._against_the_aims(), self.subject.weighting)

    def _against_the_aims(self) -> Iterator[str]:
        subject, say, goals = self.subject, self.say, [c for c in self.model.thresholds if c.goal is not None]
        if cost := self.model.metrics.get("cost"):
            shown = say.show("cost", cost)
            yield say("verdict.costs", cost=shown.value, rows=subject.all_rows, baseline=shown.baseline)
        if missed := [rule_name(subject, goal, "goal") for goal in goals if not goal.met_today]:
            yield say("verdict.goals_missed", goals=say.listed(missed, 5))
        elif goals:
            yield say("verdict.goals_met", goals=goal_names(subject))

    def _counts(self) -> Iterator[str]:
        subject, say, now, result = self.subject, self.say, counts(self.model), self.result
        alarms = say("verdict.false_alarms", n=now.fp) if now.fp else say("verdict.no_false_alarms")
        negatives = subject.cases(now.fp + now.tn, result.classes[0])
        if not now.tp + now.fn:
            yield say("verdict.only_alarms", alarms=alarms, cases=negatives)
            return
        if not now.tp:
            yield say("verdict.all_alerts_false", alarms=alarms) if now.fp else say("verdict.flags_nothing")
            hope = "ranking_has_skill" if self.model.beats_baseline else "no_better_than_nothing"
            yield say(f"verdict.{hope}") if now.tn + now.fp else ""
            return
        recall = say.show("recall", self.model.metrics["recall"].model_copy(update={"baseline": None})).value
        positives = subject.cases(now.tp + now.fn, result.positive)
        yield say(
            "verdict.catches", caught=say.numbers.count(now.tp), cases=positives, recall=recall, alarms=alarms
        )
        if now.fp > now.tn:  # where negatives are rare, their count alone would sound harmless
            yield say("verdict.most_negatives", share=subject.share(now.fp, now.fp + now.tn), cases=negatives)
        if result.priority == "recall" and now.fn:
            yield say("verdict.misses_matter", n=now.fn)
        if result.priority == "precision" and now.fp:
            yield say("verdict.alarms_matter", share=subject.share(now.fp, now.tp + now.fp))

    def pictures(self) -> list[Block]:
        subject, model = self.subject, self.model
        lead = subject.decisions[0] if subject.decisions else None
        standing = (lead.ours if lead.model == model.name else lead.theirs) if lead else None
        first = outcomes.four_outcomes(subject, model, plain=True, standing=standing)
        if lead and lead.stated and lead.ours.confusion and model.precision_recall:
            rivals = [subject.model(name) for name in (lead.reference, lead.model)]
            curves = thresholds.cost_curves(subject, rivals) if lead.criterion == "cost" else None
            return [first, curves or scores.trade_offs(subject, rivals, [lead.theirs, lead.ours])]
        return [
            first,
            (scores.trade_off if model.precision_recall else metrics.against_baseline)(subject, model),
        ]


SHOW = Contribution(view=BinaryView, notes=advice)
