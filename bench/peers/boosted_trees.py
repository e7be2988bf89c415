"""A tuned LightGBM and a tuned line on one table: python boosted_trees.py TRAIN.csv TEST.csv

Prints, as JSON, the held-out loss of each and the CPU time of LightGBM's search and fit, without its start-up or reading.
"""

import json
import sys
import time
import warnings

import lightgbm
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

warnings.simplefilter("ignore")
parts = [pd.read_csv(path, keep_default_na=False, na_values=[""]) for path in sys.argv[1:3]]
table, cut = pd.concat(parts, ignore_index=True), len(parts[0])
labels = table.pop("label")
numbers = table.select_dtypes("number").columns
words = table.columns.difference(numbers, sort=False)
table[words] = table[words].astype(str).astype("category")
is_amount = pd.api.types.is_numeric_dtype(labels)
y = labels.to_numpy() if is_amount else pd.factorize(labels, sort=True)[0]
classes = 0 if is_amount else y.max() + 1


def held_out_loss(predicted):
    if is_amount:
        return np.sqrt(np.mean((predicted - y[cut:]) ** 2))
    shares = predicted if predicted.ndim == 2 else np.column_stack([1 - predicted, predicted])
    return -np.mean(np.log(np.take_along_axis(shares, y[cut:, None], 1).clip(1e-15)))


def boosted_trees():
    """Five folds choose between small and large trees, and how many."""
    objective = "l2" if is_amount else "binary" if classes == 2 else "multiclass"
    common = dict(objective=objective, num_class=classes if classes > 2 else 1, num_threads=1, verbose=-1)
    common.update(learning_rate=0.05, colsample_bytree=0.7)
    curves = {}
    for leaves in (6, 31):
        history = lightgbm.cv(
            dict(common, num_leaves=leaves),
            lightgbm.Dataset(table[:cut], y[:cut]),
            num_boost_round=1500,
            stratified=not is_amount,
            callbacks=[lightgbm.early_stopping(30, verbose=False)],
        )
        curves[leaves] = next(values for name, values in history.items() if name.endswith("mean"))
    leaves = min(curves, key=lambda size: curves[size][-1])
    model = lightgbm.train(dict(common, num_leaves=leaves), lightgbm.Dataset(table[:cut], y[:cut]), len(curves[leaves]))
    return model.predict(table[cut:])


def line():
    preparation = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), words),
    )
    if is_amount:
        return make_pipeline(preparation, RidgeCV(np.logspace(-2, 4, 13))).fit(table[:cut], y[:cut]).predict(table[cut:])
    search = LogisticRegressionCV(Cs=np.logspace(-3, 2, 6), cv=3, scoring="neg_log_loss", max_iter=300)
    return make_pipeline(preparation, search).fit(table[:cut], y[:cut]).predict_proba(table[cut:])


start = time.process_time()
trees = held_out_loss(boosted_trees())
seconds = time.process_time() - start
print(json.dumps({"trees": trees, "seconds": seconds, "line": held_out_loss(line())}))
