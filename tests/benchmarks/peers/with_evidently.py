"""Evidently's classification report, as HTML: with_evidently.py SCORES.csv FOLDER"""

import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

source, folder = sys.argv[1:]
definition = DataDefinition(
    classification=[BinaryClassification(target="y_true", prediction_probas="y_score")]
)
dataset = Dataset.from_pandas(pd.read_csv(source), data_definition=definition)
Report([ClassificationPreset()]).run(dataset).save_html(f"{folder}/evidently.html")
