"""Files and frames become clean, typed batches under one plan.

tables/ (raw cells) > roles, inference (which column is what) > parsing (codes and numbers) > survey (what
all rows hold) > revision (parse again if need be) > planning (task, classes, slices) > cleaning (batches).
"""

from reportgen.loading.dataset import Dataset, open_dataset

__all__ = ["Dataset", "open_dataset"]
