# The same model behind a server. See docs/pytorch.md.
format: 1
application: {name: embed-server, version: "1"}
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
service:
  start: python serve.py 8421
  ready: curl -fs 127.0.0.1:8421
  timeout: 5m
execution:
  run: python load.py 8421 "$RACKPROOF_OUTPUT"
  repeat: 3
  timeout: 5m
  gpus: 0 # 1 on a GPU host
result:
  - name: Every line answered
    arrays: {files: embeddings.npy, shape: [32, 384]}
  - name: Tail latency
    number: {file: requests.csv, field: ms, pick: p95, max: 2000}
export: {to: ~/exports}
