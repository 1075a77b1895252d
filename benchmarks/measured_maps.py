"""Replay measured maps as candidate lists, and score each finished map on all of its rows.

python benchmarks/measured_maps.py FOLDER    # the folder that holds the four CSV files
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from activelearn import Study
from oracles import Table

CAMPAIGNS = {  # calls, batch size, and the threshold that makes a label of a measurement
    "oxidation_ternary": (110, 10, 0),
    "water_liquid_high_pressure": (70, 6, 0),
    "water_liquid_low_pressure": (70, 6, 0),
    "crossed_barrel_4d": (110, 10, 25.65),
}


def score(data: pd.DataFrame, budget: int, batch_size: int, seed: int) -> float:
    names = list(data.columns[:-1])
    table = Table(data, names, data.columns[-1], seed=seed)
    space = {name: (data[name].min(), data[name].max()) for name in names}
    study = Study(space, budget=budget, seed=seed, candidates=table.candidates, storage=False)
    study.run(table, batch_size=batch_size, progress=False)
    return f1_score(data.iloc[:, -1], study.predict(data), average="macro")


if __name__ == "__main__":
    for name, (budget, batch_size, threshold) in CAMPAIGNS.items():
        data = pd.read_csv(Path(sys.argv[1]) / f"{name}.csv")
        data[data.columns[-1]] = data.iloc[:, -1] > threshold
        scores = [score(data, budget, batch_size, seed) for seed in range(5)]
        print(f"{name:28} mean macro-F1 {np.mean(scores):.3f}, worst {min(scores):.3f}")
