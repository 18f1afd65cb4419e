"""With clusters, nights are compared on ranges that allow for them."""

import numpy as np

from tests.simulations.nightly import patients, replay


def nights(qualities, *, declared):
    random = np.random.default_rng(0)
    return [patients(random, 40, auc, declared=declared)[0] for auc in qualities]


def alarms(results):
    return [day for day, found in enumerate(replay(results)) if "degraded" in found]


def test_the_luck_of_few_patients_is_no_decline_but_a_collapse_is():
    """The quiet nights come best first, which is the unluckiest order."""

    def flagged(declared):
        *quiet, collapse = nights([0.92] * 8 + [0.5], declared=declared)
        return alarms([*sorted(quiet, key=lambda night: -night.models[0].metrics["roc_auc"].value), collapse])

    assert flagged(declared=False)[0] < 8
    assert flagged(declared=True) == [8]


def test_predictions_that_go_missing_for_one_patient_are_no_jump():
    (usual,) = nights([0.92], declared=True)

    def lacking(rows, **changes):
        source = usual.source.model_copy(update={"dropped": {"missing_prediction": rows}})
        week = [usual.model_copy(update=changes)] * 7
        return alarms([*week, usual.model_copy(update={"source": source} | changes)])

    assert (lacking(40, clusters=None), lacking(40), lacking(800)) == ([7], [], [7])
