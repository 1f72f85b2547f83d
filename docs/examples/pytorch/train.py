"""Trains a small classifier, logging metrics and saving a checkpoint after every epoch."""

import argparse
import json
from pathlib import Path

import numpy as np
import torch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("output", type=Path)
parser.add_argument("--epochs", type=int, default=20, help="how many more epochs to train")
parser.add_argument("--rate", type=float, default=0.1)
parser.add_argument("--resume", type=Path, metavar="CHECKPOINT")
options = parser.parse_args()

torch.manual_seed(0)
torch.set_num_threads(1)
device = "cuda" if torch.cuda.is_available() else "cpu"
rows = np.concatenate([np.loadtxt(shard, delimiter=",", dtype="f4") for shard in sorted(options.data.glob("*.csv"))])
points, labels = torch.from_numpy(rows[:, :2]).to(device), torch.from_numpy(rows[:, 2]).long().to(device)
held_out = len(rows) // 4

model = torch.nn.Sequential(
    torch.nn.Linear(2, 64), torch.nn.ReLU(), torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 3)
).to(device)
optimizer = torch.optim.SGD(model.parameters(), lr=options.rate, momentum=0.9)
done = 0
if options.resume:
    checkpoint = torch.load(options.resume, map_location=device)
    model.load_state_dict(checkpoint["model"])
    optimizer.load_state_dict(checkpoint["optimizer"])
    done = checkpoint["epoch"]
    print(f"Resumed after epoch {done}")

options.output.mkdir(parents=True, exist_ok=True)
for epoch in range(done + 1, done + options.epochs + 1):
    losses = []
    for batch in (held_out + torch.randperm(len(rows) - held_out)).split(50):
        loss = torch.nn.functional.cross_entropy(model(points[batch]), labels[batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    with torch.no_grad():
        accuracy = (model(points[:held_out]).argmax(1) == labels[:held_out]).float().mean().item()
    row = json.dumps({"epoch": epoch, "loss": round(float(np.mean(losses)), 6), "val.acc": round(accuracy, 4)})
    print(row)
    with open(options.output / "metrics.jsonl", "a") as metrics:
        print(row, file=metrics)
    state = {"epoch": epoch, "model": model.state_dict(), "optimizer": optimizer.state_dict()}
    torch.save(state, options.output / "checkpoint.pt")
