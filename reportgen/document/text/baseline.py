"""A regression's baseline by name, where it is not the mean."""

from collections.abc import Callable, Mapping

from reportgen.document.text.catalog import under
from reportgen.records.truth import Baseline


def with_baseline(
    messages: Mapping[str, str], baseline: Baseline, say: Callable[..., str], column: str
) -> dict[str, str]:
    """Each message under `with_baseline` replaces its namesake, with the names filled in."""
    if baseline.column:
        kind, what = "column", say("format.quoted", text=column)
    elif baseline.lag == 1:
        kind, what = "last", ""
    else:
        kind, what = "earlier", age_of(baseline, say)
    own = under(messages, "with_baseline.")
    for form in ("rival", "short"):
        name = say(f"baseline.{kind}.{form}", what=what).replace("{", "{{").replace("}", "}}")
        own = {key: text.replace(f"{{baseline_{form}}}", name) for key, text in own.items()}
    return {**messages, **own}


def age_of(baseline: Baseline, say: Callable[..., str]) -> str:
    """ "7 days"."""
    return say(f"baseline.age.{baseline.unit}", n=baseline.age)
