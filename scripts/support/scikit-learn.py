"""Runs the function named by the argument on each JSON case from stdin, and prints the answers."""
import json
import sys
import time
from itertools import combinations

import numpy as np
from scipy import linalg
from sklearn.cluster import KMeans
from sklearn.kernel_ridge import KernelRidge
from sklearn.manifold import spectral_embedding
from sklearn.metrics import fowlkes_mallows_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize


def lloyd(values, dimensions, weights, start):
    start = np.reshape(start, (-1, dimensions))
    fit = KMeans(len(start), init=start, n_init=1)
    fit.fit(np.reshape(values, (-1, dimensions)), sample_weight=weights)
    centres = fit.cluster_centers_.ravel().tolist()
    return {"centres": centres, "labels": fit.labels_.tolist(), "inertia": fit.inertia_}


def agreement(a, b, counts):
    return fowlkes_mallows_score(np.repeat(a, counts), np.repeat(b, counts))


def stability(sets, dimensions, maxK, bootstraps, starts):
    sets = [np.reshape(values, (-1, dimensions)) for values in sets]
    random = np.random.default_rng(1)
    began = time.process_time()
    fit_seconds = 0
    agreements = []
    inertias = []
    for points in sets:
        count = len(points)
        draws = [random.integers(count, size=count) for _ in range(bootstraps)]
        counts = [np.bincount(draw, minlength=count) for draw in draws]
        agreements.append([])
        for k in range(2, maxK + 1):
            labels = np.zeros((bootstraps, count), dtype=int)
            for sample, draw in enumerate(draws):
                fit_began = time.process_time()
                fit = KMeans(k, n_init=starts, random_state=sample).fit(points[draw])
                fit_seconds += time.process_time() - fit_began
                labels[sample, draw] = fit.labels_
                inertias.append(fit.inertia_)
            scores = [
                agreement(labels[a], labels[b], np.minimum(counts[a], counts[b]))
                for a, b in combinations(range(bootstraps), 2)
            ]
            agreements[-1].append(np.mean(scores))
    return {
        "cpuSeconds": time.process_time() - began,
        "fitSeconds": fit_seconds,
        "agreements": agreements,
        "inertias": np.reshape(inertias, (-1, bootstraps)).mean(axis=1).tolist(),
    }


def ls_svm(points, targets, sharpness, linear, gamma, queries):
    points, queries = (np.array(rows) * np.sqrt(sharpness) for rows in (points, queries))
    own, across = (
        rbf_kernel(rows, points, gamma=1) + linear * rows @ points.T for rows in (points, queries)
    )
    ones = np.ones((len(points), 1))
    system = np.block([[0, ones.T], [ones, own + np.eye(len(points)) / gamma]])
    bias, *weights = linalg.solve(system, [0, *targets])
    # A large constant in the kernel leaves the bias all but unpenalised.
    ridge = KernelRidge(alpha=1 / gamma, kernel="precomputed").fit(own + 1e5, targets)
    return {
        "bordered": (across @ weights + bias).tolist(),
        "ridge": ridge.predict(across + 1e5).tolist(),
    }


def spectral(points, width, k):
    affinity = rbf_kernel(points, gamma=1 / (2 * width**2))
    np.fill_diagonal(affinity, 0)
    roots = np.sqrt(affinity.sum(axis=1))
    rows = spectral_embedding(affinity, n_components=k, drop_first=False, random_state=0)
    return {
        "values": linalg.eigvalsh(affinity / np.outer(roots, roots))[::-1].tolist(),
        "rows": normalize(rows).tolist(),
    }


jobs = {job.__name__: job for job in (lloyd, agreement, stability, ls_svm, spectral)}
print(json.dumps([jobs[sys.argv[1]](**case) for case in json.load(sys.stdin)]))
