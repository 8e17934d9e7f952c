"""scikit-learn's SVC. Runs the function named by the argument on each JSON case from stdin."""
import json
import math
import sys
import time
import warnings
from functools import partial

from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

warnings.filterwarnings("ignore", "The least populated class")
GRID = {"svc__C": [0.1, 1, 10, 100, 1000], "svc__gamma": [0.001, 0.01, "scale", 0.1, 1]}


def decisions(rows, labels, kernel, cost, gamma, tested):
    scaled = gamma * math.sqrt(math.pi / len(rows[0]))
    kernel = {"gaussian": "rbf", "laplacian": partial(laplacian_kernel, gamma=scaled)}[kernel]
    fit = SVC(C=cost, kernel=kernel, gamma=gamma, tol=1e-6, decision_function_shape="ovo")
    fit.fit(rows, labels)
    # With two classes the sign is for the second; with more, for the first of each pair.
    sign = -1 if len(fit.classes_) == 2 else 1
    return {
        "decisions": (sign * fit.decision_function(tested)).reshape(len(tested), -1).tolist(),
        "labels": fit.predict(tested).tolist(),
        "supports": int(fit.n_support_.sum()),
    }


def searched(rows, labels, tested):
    began = time.process_time()
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), GRID, cv=7).fit(rows, labels)
    trained = time.process_time()
    for row in tested[:100]:
        search.predict([row])
    return {
        "cpuSeconds": trained - began,
        "estimateMs": 1000 * (time.process_time() - trained) / len(tested[:100]),
        "labels": search.predict(tested).tolist(),
    }


jobs = {"decisions": decisions, "searched": searched}
print(json.dumps([jobs[sys.argv[1]](**case) for case in json.load(sys.stdin)]))
