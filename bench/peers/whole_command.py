"""What `risksvm train FILE` does, with pandas and scikit-learn: python whole_command.py FILE MODEL"""

import pickle
import sys

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

table = pd.read_csv(sys.argv[1])
labels = table.pop(table.columns[-1])
numbers = table.select_dtypes("number").columns
words = table.columns.difference(numbers)

# Each step is left out where the table does not need it.
steps = [SimpleImputer(strategy="median")] if table[numbers].isna().any(axis=None) else []
preparation = make_pipeline(*steps, StandardScaler())
if len(words):
    preparation = make_column_transformer((preparation, numbers), (OneHotEncoder(handle_unknown="ignore"), words))
model = make_pipeline(preparation, LinearSVC(C=1, dual=False)).fit(table, labels)
with open(sys.argv[2], "wb") as file:
    pickle.dump(model, file)
