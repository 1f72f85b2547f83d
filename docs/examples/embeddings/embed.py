"""Embeds each line of a text file with sentence-transformers/all-MiniLM-L6-v2, which `setup` puts in model/."""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

DTYPE = torch.float32
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

tokenizer = AutoTokenizer.from_pretrained("model")
model = AutoModel.from_pretrained("model").to(DEVICE, DTYPE)


@torch.inference_mode()
def embed(texts: list[str]) -> np.ndarray:
    tokens = tokenizer(texts, padding=True, truncation=True, return_tensors="pt").to(DEVICE)
    hidden = model(**tokens).last_hidden_state.float()
    summed = (hidden * tokens.attention_mask[..., None]).sum(1)
    return torch.nn.functional.normalize(summed).cpu().numpy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--texts", type=Path, default="data/texts.txt")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--batch", type=int, default=16)
    options = parser.parse_args()
    texts = options.texts.read_text(encoding="utf-8").splitlines()
    vectors = np.concatenate([embed(texts[at : at + options.batch]) for at in range(0, len(texts), options.batch)])
    np.save(options.output / "embeddings.npy", vectors)
    similarity = vectors @ vectors.T - 2 * np.eye(len(texts))
    rows = ({"line": line, "nearest": int(row.argmax()) + 1} for line, row in enumerate(similarity, 1))
    (options.output / "nearest.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
