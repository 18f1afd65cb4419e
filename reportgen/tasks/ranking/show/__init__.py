"""How a ranking is shown."""

from reportgen.document.blocks import Block
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.text.decision import lead_decision
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution, TaskView
from reportgen.records.measures import Difference, Metric
from reportgen.result import ModelResult
from reportgen.tasks.ranking.record import ListsEvidence, PopularAsGood, UnjudgedResults
from reportgen.tasks.ranking.show.lists import by_depth, first_results, lists_of, section, won_and_lost

_ALWAYS = 0.995


class RankingView(TaskView):
    sections = {"lists": section}

    def fact(self) -> str:
        return self.say("lists.fact")

    def skill(self) -> Metric:
        return self.model.metrics["ndcg_skill"]

    def alarm(self, who: str) -> str:
        popular = self.subject.finding(PopularAsGood, self.model)
        if popular is None or not self.model.beats_baseline:
            return ""
        return self.say("lists.loses_to_popular" if popular.beaten else "lists.like_popular", who=who)

    def headline(self, who: str) -> str:
        """On a measure that a random order does not get right too, as it would the top of short lists."""
        own = lists_of(self.subject).models[self.model.name]
        if own.random_hit_rate[-1] < _ALWAYS:
            return self._in_the_top(who)
        if own.random_hit_rate[0] < _ALWAYS:
            value, baseline = self.say.values("hit_rate", own.hit_rate[0], own.random_hit_rate[0])
            return self.say("lists.on_top", who=who, value=value, baseline=baseline, unit=self.subject.unit)
        shown = self.say.show("ndcg", self.model.metrics["ndcg"])
        return self.say("lists.by_grade", who=who, value=shown.value, baseline=shown.baseline)

    def _in_the_top(self, who: str) -> str:
        shown = self.say.show("hit_rate", self.model.metrics["hit_rate"])
        return self.say(
            "lists.in_top", who=who, value=shown.value, baseline=shown.baseline, unit=self.subject.unit
        )

    def detail(self) -> str:
        return self.say.sentences(self._first(), self._matchup(), self._unjudged(), self.subject.weighting)

    def _first(self) -> str:
        own, numbers = lists_of(self.subject).models[self.model.name], self.say.numbers
        if own.first_place is None or self.result.truth.top == 1:
            return ""
        return self.say("lists.first", place=numbers.fixed(own.first_place, 1))

    def _matchup(self) -> str:
        lead = lead_decision(self.subject)
        matchup = lead and lists_of(self.subject).models[lead.model].matchup
        if not (lead and matchup):
            return ""
        counts = {name: self.say.numbers.count(getattr(matchup, name)) for name in ("wins", "ties", "losses")}
        names = {"model": self.subject.quoted(lead.model), "rival": self.subject.quoted(lead.reference)}
        return self.say("lists.head_to_head", rows=self.subject.rows(self.result.rows), **names, **counts)

    def _unjudged(self) -> str:
        say, lead = self.say, lead_decision(self.subject)
        if "unjudged" not in self.model.metrics:
            return ""
        if lists_of(self.subject).only_relevant:
            return say("lists.only_relevant")
        if lead is None:
            return say("lists.unjudged", share=say.show("unjudged", self.model.metrics["unjudged"]).value)
        pair = [self.subject.model(name).metrics["unjudged"] for name in (lead.model, lead.reference)]
        ours, theirs = (shown.value for shown in say.show_all("unjudged", pair))
        names = {"model": self.subject.quoted(lead.model), "rival": self.subject.quoted(lead.reference)}
        return say("lists.both_unjudged", share=ours, other=theirs, **names)

    def pictures(self) -> list[Block]:
        """Those of a comparison only repeat its words, since a full page drops them."""
        subject, lead = self.subject, lead_decision(self.subject)
        return [first_results(subject), won_and_lost(subject, lead) if lead else by_depth(subject)]


@further_values.register
def _(found: UnjudgedResults, subject: Subject, model: ModelResult) -> Placeholders:
    say, name = subject.say, next(each.criterion for each in subject.decisions if each.model == model.name)
    ends = (say.difference(name, Difference(difference=end))[0] for end in (found.at_worst, found.at_best))
    return {"metric": say.metric_inline(name), "span": say.span(*ends)}


@further_values.register
def _(found: PopularAsGood, subject: Subject, model: ModelResult) -> Placeholders:
    value, popular = subject.say.values("ndcg", found.value, found.popular)
    return {"variant": "beaten_" if found.beaten else "", "value": value, "popular": popular}


@further_values.register
def _(found: ListsEvidence, subject: Subject, model: ModelResult) -> Placeholders:
    return {"lists": subject.rows(found.lists)}


SHOW = Contribution(view=RankingView)
