"""A reading that the rows do not bear out ends in the right reading, a refusal or a doubt."""

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.errors import InputError
from reportgen.loading import limits, open_dataset
from reportgen.options import Options
from tests.loading.seen import lacking, load, refusal
from tests.simulations import misreads
from tests.simulations.misreads import CLEAN, FAULTS


def draw(shape, rows=100, **settings):
    return shape(np.random.default_rng(0), rows, **settings)


def doubts(data, **options):
    return [(each.kind, each.option, each.column, each.value) for each in load(data, **options).source.doubts]


def contradiction(data, **options):
    return load(data, **options).source.contradictions["model"]


@pytest.mark.parametrize("shape", CLEAN)
def test_clean_data_raises_nothing(shape):
    assert not misreads.rates(shape, CLEAN[shape], 100, draws=1)


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_found_and_nothing_else(fault):
    kind, shape = FAULTS[fault]
    assert misreads.rates(fault, shape, 100, draws=1) == {kind: 1}


@pytest.mark.parametrize("fault", [name for name, (kind, _) in FAULTS.items() if kind != "refusal"])
def test_neither_the_order_of_rows_nor_their_batches_change_a_doubt(fault, monkeypatch):
    frame = pl.DataFrame(draw(FAULTS[fault][1], 60))
    whole = load(frame).source
    monkeypatch.setattr(limits, "BATCH_ROWS", 17)
    monkeypatch.setattr(limits, "KEPT_BYTES", 0)
    pieces = load(frame.reverse()).source
    assert (pieces.doubts, pieces.contradictions) == (whole.doubts, whole.contradictions)


def test_confidence_is_read_as_that_unless_the_mistakes_speak_against_it():
    honest, confident = draw(misreads.labelled), draw(misreads.confident)
    seen = load(confident)
    assert seen.scores() == pytest.approx(honest["y_score"]) and not seen.source.doubts
    assert ("score_kind", "confidence", True) in [
        (s.option, s.value, s.inferred) for s in seen.source.settings
    ]
    assert load(confident, score_kind="probability").scores() == confident["y_score"].tolist()
    words = {name: np.array(["ham", "spam"])[confident[name]] for name in ("y_true", "y_pred")}
    assert load(confident | words).scores() == pytest.approx(honest["y_score"])
    # Real probabilities of alerts, beside a reviewer's own decision.
    alerts = draw(misreads.scored(lambda p: 0.5 + p / 2), 400) | {"y_pred": np.arange(400) % 2}
    assert doubts(alerts) == [("confidence", "score_kind", "y_score", None)]


@pytest.mark.parametrize("marker", [-1, 999, -9999, 73.5])
def test_one_marker_does_not_turn_probabilities_into_margins(marker):
    rows = draw(misreads.binary)
    rows["y_score"][40] = marker
    assert not lacking(refusal(rows), "row 41", "--missing", "--score-kind margin")
    seen = load(rows, missing=str(marker))
    assert (seen.plan.models[0].score_kind, seen.source.dropped) == ("probability", {"missing_prediction": 1})
    assert load(rows, score_kind="margin").plan.models[0].score_kind == "margin"


@pytest.mark.parametrize(
    ("marker", "names"), [("-100", "01234"), ("255", "01234"), ("?", "abcde"), ("NA", "abcde")]
)
def test_a_marker_among_labels_is_doubted_until_it_is_missing_or_named(marker, names):
    rows = {name: [names[code] for code in codes] for name, codes in draw(misreads.labels).items()}
    rows["y_true"][:3] = [marker] * 3
    assert doubts(rows) == [("marker", "missing", "y_true", marker)]
    assert not doubts(rows, missing=marker) and not doubts(rows, class_names={marker: "unknown"})


def test_scores_that_look_like_something_else_are_doubted_until_their_kind_is_named():
    rows = draw(misreads.binary)
    hard, named = rows | {"y_score": rows["y_score"].round()}, {"y": rows["y_true"], "logit": rows["y_score"]}
    assert doubts(hard) == [("only_0_and_1", "prediction", "y_score", None)]
    assert doubts(named, score="logit") == [("named_logit", "score_kind", "logit", None)]
    assert not doubts(hard, prediction="y_score") and not doubts(named, score="logit", score_kind="margin")
    assert not doubts(named | {"logit": 4 * rows["y_score"] - 2}, score="logit")


def test_codes_that_differ_are_settled_by_a_mapping():
    rows = draw(misreads.classes)
    from_1, right = rows | {"y_true": rows["y_true"] + 1}, load(rows)
    mapping = {code: code + 1 for code in range(5)}
    labels = {name: from_1[name] for name in ("y_true", "y_pred")}
    assert doubts(labels) == [("shifted", "map_prediction", "y_pred", "0=1")]
    assert "--map-prediction" in refusal(labels, class_names={code + 1: code for code in range(5)})
    assert "--map-prediction" in refusal({name: own for name, own in from_1.items() if name != "y_pred"})
    matrix = np.column_stack([rows[f"p_{code}"] for code in range(5)])
    in_truth_s_terms = labels | {f"p_{code + 1}": rows[f"p_{code}"] for code in range(5)}
    for data in (from_1, labels | {"probs": matrix}, in_truth_s_terms):
        seen = load(data, map_prediction=mapping)
        assert seen.predicted() == [str(int(label) + 1) for label in right.predicted()]
        assert (seen.scores(), seen.source.doubts) == (right.scores(), [])


def test_an_outlier_detector_s_answers_must_be_explained():
    rows = draw(misreads.labels, number=2)
    signs, mapping = rows | {"y_pred": 1 - 2 * rows["y_pred"]}, ["-1=1", "1=0"]
    assert "--map-prediction=-1=1 --map-prediction=1=0" in refusal(signs)
    assert load(signs, map_prediction=mapping).content == load(rows).content
    both = signs | {"other": rows["y_pred"]}
    assert "'other' seems to use" in refusal(both, prediction=["y_pred", "other"], map_prediction=mapping)
    assert "for classes" in refusal(draw(misreads.quantity), map_prediction=mapping)


def test_a_contradiction_counts_the_rows_that_no_threshold_explains():
    scores = np.linspace(0.01, 0.99, 60)
    rows = {"y_true": np.arange(60) % 2, "y_score": scores, "y_pred": (scores > 0.7).astype(int)}
    assert contradiction(rows) is None
    rows["y_pred"][:6] = 1
    assert (contradiction(rows).rows, contradiction(rows).grave) == (6, False)
    columns = {
        "y_true": rows["y_true"],
        "y_pred": (scores > 0.5).astype(int),
        "p_0": scores,
        "p_1": 1 - scores,
    }
    assert (contradiction(columns).rows, contradiction(columns).grave) == (30, True)
    assert contradiction(columns, positive="0").rows == 30


def test_a_table_of_counts_is_doubted_until_it_is_counted(file):
    plain = file("actual,predicted,n\n0,0,870\n0,1,30\n1,0,20\n1,1,80\n")
    assert doubts(plain) == [("counts", "count", "n", None)] and not doubts(plain, count="n")
    grid = [
        f"{sex},{y},{score / 10},{7 * score},0.25" for sex in "fm" for y in (0, 1) for score in range(1, 9)
    ]
    assert doubts(file("\n".join(["sex,y_true,y_score,Freq,share", *grid, ""])))[0][2] == "Freq"
    assert not doubts(file("id,actual,predicted,n\na,0,0,870\nb,0,1,30\nc,1,0,20\nd,1,1,80\n"))


@pytest.mark.parametrize(
    ("end", "cut"),
    [
        ("7,125.5,12", True),
        ("7,125.5,", True),
        ("7,125", True),
        ("7,125.5,124.", True),
        ("7,125.5,124.5", False),
        ("Made by Ann", False),
    ],
)
def test_a_last_line_that_stops_short(file, end, cut):
    text = "shop,y_true,y_pred\n" + "".join(f"7,{100 + row}.25,{101 + row}.75\n" for row in range(40))
    assert doubts(file(text + end)) == [("cut_off", None, None, "in.csv")] * cut
    assert not doubts(file(text + end + "\n"))


def test_a_label_that_stops_short(file):
    assert doubts(file("y_true,y_pred\n" + "cat,cat\ndog,dog\neel,dog\n" * 9 + "dog,do"))[0][0] == "cut_off"


def test_a_file_that_grows_while_it_is_read_is_refused(file):
    path = file("y_true,y_score\n1,0.8\n0,0.3\n")

    def grow(*_):
        with path.open("a") as stream:
            stream.write("1,0.5\n")

    with (
        pytest.raises(InputError, match="changed while it was being read"),
        open_dataset(path, Options(), grow),
    ):
        pass


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize(
    ("fault", "option", "wrong_advice"),
    [
        ("logarithms of prices", "", "offset"),
        ("truth from 1, predictions from 0", "--map-prediction=0=1", "never predicts"),
        ("-100 in the truth", "--missing y_true=-100", "never predicts"),
        ("a table of counts", "--count n", "Too little"),
        ("class columns reversed", "", "Recalibrate"),
    ],
)
def test_page_1_withholds_its_verdict_and_the_advice_that_the_doubt_explains(
    fault, option, wrong_advice, language
):
    result = reportgen.evaluate(draw(FAULTS[fault][1]), language=language)
    summary = reportgen.document.summary(result)
    assert summary.verdict.startswith({"en": "No verdict yet", "ja": "判定は保留"}[language])
    assert option in summary.findings[0] and wrong_advice not in " ".join(summary.findings)
    assert result.findings[0].code in ("doubtful_input", "label_contradicts_score")


def test_a_mild_doubt_about_one_model_leaves_the_verdict_and_the_other_model_s_findings():
    rows = draw(misreads.binary, 2000)
    rows |= {"hard": rows["y_score"].round(), "timid": rows["y_score"] / 3}
    result = reportgen.evaluate(rows, score=["timid", "hard"])
    told = reportgen.document.summary(result)
    assert [(f.model, f.severity) for f in result.findings if f.code == "doubtful_input"] == [
        ("hard", "warning")
    ]
    assert "No verdict" not in told.verdict and "Recalibrate" in " ".join(told.findings)


def test_every_doubt_has_words():
    result = reportgen.evaluate(draw(FAULTS["-100 in the truth"][1]))
    for kind in reportgen.records.source.DoubtKind.__args__:
        finding = result.findings[0].model_copy(
            update={"evidence": result.findings[0].evidence | {"kind": kind}}
        )
        assert reportgen.document.summary(result.model_copy(update={"findings": [finding]})).findings


def test_confidence_is_doubted_until_its_label_is_named():
    rows = draw(misreads.confident)
    assert doubts(rows, score="y_score") == [("unused_label", "prediction", "y_score", "y_pred")]
    assert not doubts(rows, score="y_score", prediction="y_pred")
    assert not doubts(rows, score="y_score", score_kind="probability")
    assert not doubts(draw(CLEAN["a label on alerts only"]), score="y_score")


def test_logarithms_of_probabilities_are_doubted_until_they_have_a_threshold():
    rows = draw(FAULTS["logarithms of probabilities"][1], 400)
    assert doubts(rows) == [("log_probabilities", "score_kind", "y_score", None)]
    assert not doubts(rows, threshold=-0.7) and not doubts(rows, score_kind="margin")
