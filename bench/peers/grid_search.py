"""The job of `risksvm tune` in scikit-learn: a pipeline, a grid search, and calibration of the winner.

Usage: grid_search.py TRAIN TEST POSITIVE CANDIDATES CORES. Prints one line of JSON. The time leaves out imports and
reading.
"""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

warnings.simplefilter("ignore")
train, test = (pd.read_csv(path) for path in sys.argv[1:3])
y, y_test = (table.pop("label").astype(str) == sys.argv[3] for table in (train, test))
candidates, cores = map(int, sys.argv[4:6])

preparation = make_column_transformer(
    (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), make_column_selector(dtype_include="number")),
    (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
)
# NuSVC is left out, since it would take minutes on the larger tables. These four take its share of the grid.
models = [
    LogisticRegression(max_iter=1000),
    LogisticRegression(l1_ratio=1, solver="liblinear"),
    LinearSVC(dual=False),
    LinearSVC(penalty="l1", dual=False),
]
sizes = [len(part) for part in np.array_split(range(candidates), len(models))]
grid = [{"model": [model], "model__C": np.geomspace(1e-3, 10, size)} for model, size in zip(models, sizes)]
folds = StratifiedKFold(5, shuffle=True, random_state=1)
pipeline = Pipeline([("preparation", preparation), ("model", models[0])])

wall, cpu = time.perf_counter(), time.process_time()
search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=folds, n_jobs=cores, refit=False).fit(train, y)
winner = pipeline.set_params(**search.best_params_)
model = CalibratedClassifierCV(winner, cv=folds, ensemble=False, n_jobs=cores).fit(train, y)
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

p = model.predict_proba(test)[:, 1]
print(json.dumps({"wall": wall, "cpu": cpu, "auc": roc_auc_score(y_test, p), "meanProbability": p.mean()}))
