"""What was checked, and how each check came out."""

from reportgen.document.text.subject import Subject

_TOO_LITTLE = "too_little_data"


def check_name(subject: Subject, code: str, wording: str) -> str:
    key = f"finding.{code}.{wording}"
    return subject.say(key) if subject.say.has(key) else code


def _follows_another_run(subject: Subject) -> bool:
    trend = subject.result.trend
    return trend is not None and bool(trend.points or trend.not_comparable or trend.baseline_since)


def checks(subject: Subject, *, brief: bool) -> dict[str, list[str]]:
    """By status, with those that nobody asked for among the skipped.

    `brief` only counts the passed ones, and does not tell a one-off report that it has no history.
    """
    say, result = subject.say, subject.result
    told: dict[str, list[str]] = {"flagged": [], "unclear": [], "skipped": [], "passed": []}
    skipped: dict[str, list[str]] = {}
    for check in result.checks:
        if check.status == "skipped":
            skipped.setdefault(check.reason or "", []).append(check_name(subject, check.code, "topic"))
        else:
            told[check.status].append(check_name(subject, check.code, check.status))
    if result.rows and not (result.slice_columns or result.segment_search):
        skipped["no_slices"] = [say("finding.weak_slice.topic")]
    if "no_history" in skipped or not any(check.code == "degraded" for check in result.checks):
        skipped.pop("few_usual_nights", None)
        skipped["no_history"] = [say("trend.topic")]
    if brief and not _follows_another_run(subject):
        skipped.pop("no_history", None)
    for reason, topics in skipped.items():
        why = say(f"skipped.{reason}") if say.has(f"skipped.{reason}") else reason
        text = say("format.aside", text=say.listed(topics, 9), aside=why)
        told["unclear" if reason == _TOO_LITTLE else "skipped"].append(text[0].upper() + text[1:])
    if brief and told["passed"]:
        told["passed"] = [say("first.checks_passed", n=len(told["passed"]))]
    if passed := sum(gate.passed for gate in result.gates):
        told["passed"].insert(0, say("gates.passed_count", n=passed))
    return {status: texts for status, texts in told.items() if texts}
