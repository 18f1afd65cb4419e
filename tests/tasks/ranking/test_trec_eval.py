"""TREC's files give trec_eval's numbers."""

import numpy as np
import pytest
import pytrec_eval

from reportgen import evaluate

NAMES = {
    "ndcg": "ndcg_cut_5",
    "precision_at_k": "P_5",
    "recall_at_k": "recall_5",
    "hit_rate": "success_5",
    "map": "map_cut_5",
    "mrr": "recip_rank",
}


@pytest.mark.parametrize("gap", [" ", "\t", "   "])
def test_lists_of_any_length_with_unjudged_and_unreturned_items(gap, tmp_path):
    random = np.random.default_rng(0)

    def documents(most):
        return [f"d{each}" for each in random.choice(30, random.integers(1, most), replace=False)]

    run = {f"q{query}": {name: random.normal() for name in documents(20)} for query in range(3, 60)}
    qrels = {
        f"q{query}": {name: int(random.integers(-1, 4)) for name in documents(12)} for query in range(57)
    }
    files = {
        "run.txt": [(q, "Q0", d, 1, score, "bm25") for q, own in run.items() for d, score in own.items()],
        "qrels.txt": [(q, 0, d, grade) for q, own in qrels.items() for d, grade in own.items()],
    }
    for name, rows in files.items():
        lines = [gap.join(map(str, row)) for row in rows]
        (tmp_path / name).write_text("\n".join(random.permutation(lines)) + "\n")
    result = evaluate(tmp_path / "run.txt", truth_file=tmp_path / "qrels.txt", top=5)

    theirs = pytrec_eval.RelevanceEvaluator(qrels, set(NAMES.values())).evaluate(run)
    counted = [query for query, own in qrels.items() if max(own.values()) > 0]
    assert result.rows == len(counted) < 57
    for ours, name in NAMES.items():
        values = np.array([theirs[query][name] if query in run else 0 for query in counted])
        if ours == "mrr":  # trec_eval looks below the top
            values[values < 1 / 5] = 0
        assert result.models[0].metrics[ours].value == pytest.approx(values.mean()), ours
