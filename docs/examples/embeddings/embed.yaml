# Embeds 32 sentences. See docs/pytorch.md.
format: 1
application: {name: embed, version: "1"}
source: {git: ~/embeddings, commit: "0000000000000000000000000000000000000000"} # from `rackproof init`
setup:
  run: |
    set -e
    python3 -m venv .venv
    .venv/bin/pip install -r requirements.txt
    .venv/bin/hf download sentence-transformers/all-MiniLM-L6-v2 --local-dir model \
      config.json model.safetensors tokenizer.json tokenizer_config.json
activate: . .venv/bin/activate
lock: requirements.txt
loading:
  inputs: [data/texts.txt, model/*.json, model/*.safetensors]
execution:
  run: python embed.py --output "$RACKPROOF_OUTPUT"
  timeout: 10m
  gpus: 0 # 1 on a GPU host
result:
  - name: Every line once
    identifiers: {files: nearest.jsonl, field: line, expect: 1..32}
  - name: Same neighbours
    value: {file: nearest.jsonl, field: nearest, equals: reference}
  - name: Same embeddings
    arrays: {files: embeddings.npy, shape: [32, 384], equals: reference, abs_tol: 1e-4}
export: {to: ~/exports}
rollback:
  resume: python -c 'from embed import embed; embed(["It still works."])'
