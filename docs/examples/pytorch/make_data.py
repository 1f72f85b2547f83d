"""Writes the acceptance set: four shards of points on three spirals, the same every time."""

import math
import random
from pathlib import Path

random.seed(1)
Path("data").mkdir(exist_ok=True)
for shard in range(1, 5):
    with open(f"data/shard-{shard}.csv", "w") as file:
        for point in range(300):
            arm, radius = point % 3, random.uniform(0.1, 1)
            angle = arm * 2 * math.pi / 3 + 4 * radius + random.gauss(0, 0.2)
            print(f"{radius * math.cos(angle):.5f},{radius * math.sin(angle):.5f},{arm}", file=file)
