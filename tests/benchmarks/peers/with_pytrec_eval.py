"""The six metrics of a run in its top 10, with no ranges and no document: with_pytrec_eval.py RUN QRELS"""

import sys
from pathlib import Path
from statistics import fmean

import pytrec_eval

run, qrels = sys.argv[1:]
names = ["ndcg_cut_10", "P_10", "recall_10", "recip_rank", "success_10", "map_cut_10"]
with Path(run).open() as results, Path(qrels).open() as truth:
    evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(truth), names)
    lists = evaluator.evaluate(pytrec_eval.parse_run(results)).values()
print({name: fmean(own[name] for own in lists) for name in names})
