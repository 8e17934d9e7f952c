"""Fits DBSCAN to each JSON case from stdin, and prints its core points and CPU time."""
import json
import sys
import time

import numpy as np
from sklearn.cluster import DBSCAN
from sklearn.neighbors import NearestNeighbors


def fit(points):
    points = np.array(points)
    began = time.process_time()
    # The usual rule: twice the dimensions, and a radius that makes nearly every point a core point.
    least = 2 * points.shape[1]
    reach = NearestNeighbors(n_neighbors=least).fit(points).kneighbors(points)[0][:, -1]
    model = DBSCAN(eps=np.quantile(reach, 0.98), min_samples=least).fit(points)
    cpu_ms = 1000 * (time.process_time() - began)
    return {"cores": model.components_.tolist(), "cpuMs": cpu_ms}


print(json.dumps([fit(points) for points in json.load(sys.stdin)]))
