"""One night's rows become a Result that has been judged against the past, and the Run to remember."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from reportgen.engine.features import asked_reads, tasks
from reportgen.engine.gates import apply_gates, parse_gates
from reportgen.errors import InputError, NoTruthError
from reportgen.evaluation import evaluate_data
from reportgen.loading.dataset import Dataset
from reportgen.loading.opening import Parts
from reportgen.nightly.history import Entry, History
from reportgen.nightly.measure import NEED_NO_TRUTH, Tonight, apply_history, run_of
from reportgen.nightly.measure.profile import tally_profile
from reportgen.nightly.read.same_rows import signed_means
from reportgen.nightly.read.unlabelled import Unlabelled, group_of, profile_unlabelled
from reportgen.nightly.record.evidence import InputShift
from reportgen.nightly.record.profile import Profiles
from reportgen.nightly.run import Past, Run
from reportgen.options import Options
from reportgen.options.file import Evaluation
from reportgen.options.gates import Absence
from reportgen.progress import Progress
from reportgen.records.findings import Finding
from reportgen.records.gates import Gate, GateCheck
from reportgen.records.presentation import presentation
from reportgen.records.source import Source
from reportgen.records.truth import Truth
from reportgen.result import ModelResult, Result
from reportgen.runner.chronicles import chronicle_until
from reportgen.runner.documents import RowFiles
from reportgen.runner.night_files import night_files, period_of, without_truth

_RUNS_THAT_EXPECT = 7


def judge_night(
    evaluation: Evaluation, history: History, progress: Progress, row_files: RowFiles
) -> tuple[Result, Run]:
    name, date, options = evaluation.name, evaluation.date, evaluation.options
    past = history.past(name, date).model_copy(update={"baseline_since": options.baseline_since})
    files, expected = night_files(evaluation, past), _expected_features(past, options.features)
    result, early, profiles = None, None, Profiles()
    try:
        if files.judged:
            result, profiles = _evaluated(evaluation, files.judged, past, expected, progress, row_files)
    except NoTruthError:
        if not options.truth_after:
            raise
        files = replace(without_truth(files, files.judged, evaluation, past), early=True)
    if files.early:
        progress("reading tonight's rows", 0, None)
        early = _unlabelled(evaluation, result, past, expected)
    if result is None:
        assert early is not None
        result = _without_metrics(evaluation, early)
    else:
        past = past.model_copy(
            update={"same_content": history.same_content(name, date, result.source.fingerprint)}
        )
    tonight = Tonight(
        result,
        past,
        profiles.model_copy(update={"early": early.profile if early else None}),
        files.missing if options.truth_after or options.window else None,
        truth_due=date + datetime.timedelta(options.truth_after) if options.truth_after else None,
    )
    result = _gated(apply_history(tonight), evaluation, overdue=tonight.overdue)
    located = [_located(finding, evaluation, files.judged, result, expected) for finding in result.findings]
    result = result.model_copy(update={"findings": located})
    run = run_of(result, tonight, options.decide_on)
    return _with_events(result, run, history), run


def _located(
    finding: Finding,
    evaluation: Evaluation,
    judged: Sequence[datetime.date],
    result: Result,
    expected: Sequence[str],
) -> Finding:
    """For the input that moved most, with the group in which it did."""
    shift = finding.typed
    if not isinstance(shift, InputShift) or shift.place or shift.move in ("absent", "kind"):
        return finding
    dates = [evaluation.date] if shift.early else judged
    paths = list(dict.fromkeys(path for date in dates for path in evaluation.dated_data.on(date)))
    try:
        group = group_of(shift, paths, _as_read(evaluation.options, result), result.classes, expected)
    except InputError:  # rows that make sense only beside their truth; the finding stands without a group
        return finding
    return finding.model_copy(update={"evidence": finding.evidence | {"group": group and group.model_dump()}})


def _with_events(result: Result, run: Run, history: History) -> Result:
    assert result.trend is not None
    events = list(chronicle_until(history, Entry(result.name, run.date, run, None, None, None)).events)
    return result.model_copy(update={"trend": result.trend.model_copy(update={"events": events})})


def _expected_features(past: Past, patterns: Sequence[str]) -> list[str]:
    """A feature that earlier nights had is a finding when it is gone, and not a misspelling."""
    runs = past.runs[-_RUNS_THAT_EXPECT:]
    profiles = [own for run in runs for own in (run.profiles.judged, run.profiles.early) if own]
    seen = [name for profile in profiles for name in profile.features]
    gone = [name for profile in profiles for name in profile.skipped if "*" not in patterns]
    return list(dict.fromkeys([*seen, *gone]))


def _evaluated(
    evaluation: Evaluation,
    dates: list[datetime.date],
    past: Past,
    expected: Sequence[str],
    progress: Progress,
    row_files: RowFiles,
) -> tuple[Result, Profiles]:
    period, profiles = period_of(evaluation, dates), []
    parts = [
        (
            list(evaluation.dated_data.on(date)),
            replace(evaluation.options, truth_file=next(iter(truth), None)),
        )
        for date in dates
        for truth in [evaluation.dated_truth.on(date)]
    ]
    options = parts[-1][1]
    one_truth = len({own.truth_file for _, own in parts}) == 1
    by_date = options.models_by or asked_reads(options) == "lists"  # another date's ids mean other cases
    together = one_truth and not (by_date and len(parts) > 1)
    data = list(dict.fromkeys(path for paths, _ in parts for path in paths)) if together else Parts(parts)

    def watch(rows: Dataset) -> None:
        row_files.make(rows)
        sums = rows.with_left_out().with_features().fold(partial(tally_profile, rows.plan))
        judged = sums.profile(period.last if period else evaluation.date, rows.features.skipped)
        profiles.append(Profiles(judged=judged, pairing=signed_means(rows, options)))

    last_cluster = next((run.inferred_cluster for run in reversed(past.runs) if run.rows), None)
    result = evaluate_data(data, options, progress, watch, expected, last_cluster)
    return result.model_copy(update={"period": period or result.period}), profiles[0]


def _as_read(options: Options, judged: Result | None) -> Options:
    """Rows without their truth are picked as the judged ones were, also where no option said how."""
    inferred = [each for each in judged.source.settings if each.inferred] if judged else []
    columns: dict[str, Any] = {
        each.option: each.value for each in inferred if each.option in ("split", "cluster")
    }
    holdout = tuple(each.value for each in inferred if each.option == "holdout")
    return replace(options, **columns, holdout=options.holdout or holdout)


def _unlabelled(
    evaluation: Evaluation, result: Result | None, past: Past, expected: Sequence[str]
) -> Unlabelled:
    period, options = period_of(evaluation, [evaluation.date]), _as_read(evaluation.options, result)
    assert period is not None
    known: Result | Run | None = result or next((run for run in reversed(past.runs) if run.rows), None)
    classes = [share.label for share in known.truth.classes] if known else []
    found = profile_unlabelled(list(evaluation.data), options, period.last, classes, expected)
    return replace(found, task=known.task) if known else found


def _without_metrics(evaluation: Evaluation, early: Unlabelled) -> Result:
    skill = tasks()[early.task].skill_metrics[0]
    return Result(
        name=evaluation.name,
        date=evaluation.date,
        task=early.task,
        rows=0,
        rows_dropped=0,
        exact=True,
        weighted=False,
        truth=Truth(effective_rows=0),
        models=[
            ModelResult(name=name, skill_metric=skill, beats_baseline=False, headline=[], metrics={})
            for name in early.profile.scores or ["model"]
        ],
        source=Source(files=early.files[:10], file_count=len(early.files), fingerprint=""),
        presentation=presentation(evaluation.options, {}),
    )


def _gated(result: Result, evaluation: Evaluation, *, overdue: bool) -> Result:
    """Without a truth, the gates that need one wait for it. Once it is overdue they fail."""
    options = evaluation.options
    conditions = parse_gates(options.gate, result.task if result.rows else options.task, remembered=True)
    if result.rows:
        return apply_gates(conditions, result)
    codes = [rule.code for rule in NEED_NO_TRUTH]
    ready = [each for each in conditions if isinstance(each, Absence) and each.code in codes]
    unchecked = [GateCheck(model=None, value=None, passed=False, reason="not_checked")]
    failed = [
        Gate(rule=each.text, passed=False, checks=unchecked)
        for each in conditions
        if overdue and each not in ready
    ]
    return result.model_copy(update={"gates": [*apply_gates(ready, result).gates, *failed]})
