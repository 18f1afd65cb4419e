"""A regression's baseline by name, where it is not the mean."""

from collections.abc import Callable, Mapping

from reportgen.document.text.catalog import under
from reportgen.records.truth import Baseline


def with_baseline(
    messages: Mapping[str, str], baseline: Baseline, say: Callable[..., str], column: str
) -> dict[str, str]:
    """Each message under `with_baseline` replaces its namesake, with the names filled in."""
    own = under(messages, "with_baseline.")
    for form in ("rival", "short"):
        name = _name(baseline, form, say, column).replace("{", "{{").replace("}", "}}")
        own = {key: text.replace(f"{{baseline_{form}}}", name) for key, text in own.items()}
    return {**messages, **own}


def _name(baseline: Baseline, form: str, say: Callable[..., str], column: str) -> str:
    if baseline.column:
        return say(f"baseline.column.{form}", what=say("format.quoted", text=column))
    if baseline.series_by_rule:
        return say(f"baseline.mixed.{form}", what=say(f"baseline.kind.{baseline.rule}"))
    if baseline.rule == "mean":
        return say(f"baseline.mean.{form}")
    if baseline.rule == "last" and (baseline.lag == 1 or baseline.at_cutoff):
        return say(f"baseline.last.{form}")
    return say(f"baseline.{'season' if baseline.at_cutoff else 'earlier'}.{form}", what=age_of(baseline, say))


def age_of(baseline: Baseline, say: Callable[..., str]) -> str:
    """ "7 days"."""
    return say(f"baseline.age.{baseline.unit}", n=baseline.age)
