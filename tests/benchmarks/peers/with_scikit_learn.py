"""The core metrics and curves as one would script them, with no ranges and no document.

with_scikit_learn.py SCORES.csv FOLDER
"""

import sys

import pandas as pd
from matplotlib.figure import Figure
from sklearn import metrics

source, folder = sys.argv[1:]
table = pd.read_csv(source)
truth, score = table["y_true"], table["y_score"]
label = (score >= 0.5).astype(int)
for name in ("accuracy_score", "precision_score", "recall_score", "f1_score", "matthews_corrcoef"):
    print(name, getattr(metrics, name)(truth, label))
for name in ("roc_auc_score", "average_precision_score", "log_loss", "brier_score_loss"):
    print(name, getattr(metrics, name)(truth, score))

figure = Figure(figsize=(10, 8))
matrix, histogram, roc, precision_recall = figure.subplots(2, 2).flat
matrix.imshow(metrics.confusion_matrix(truth, label))
histogram.hist([score[truth == 0], score[truth == 1]], bins=40)
roc.plot(*metrics.roc_curve(truth, score)[:2])
precision_recall.plot(*metrics.precision_recall_curve(truth, score)[1::-1])
figure.savefig(f"{folder}/scikit-learn.png")
