format: 1
application:
  name: preprocess
  version: C
  version_command: python3 preprocess_c.py --version
  files: [preprocess_c.py]
system: {python: ">=3.8"}
data_format: brightness-v1
workdir: .
# Usually `source .venv/bin/activate`. Here it writes the sample inputs on first use.
activate: test -d inputs || python3 make_inputs.py
launch: From this folder, run python3 preprocess_c.py inputs OUTPUT. Add --resume checkpoints/campaign.json to carry on.
change: {reason: "Faster decoding, now also of files with a byte-order mark"}
access:
  paths: {inputs: read, checkpoints: write}
loading:
  inputs: inputs/*
  count: 100
execution:
  run: python3 preprocess_c.py inputs "$RACKPROOF_OUTPUT"
  timeout: 5m
  gpus: 0
result:
  - name: One result per folder
    identifiers: {files: "results/*.json", expect: inputs}
  - name: Mean brightness
    number: {file: metrics.json, field: mean, min: 120, max: 135}
export:
  to: exports
rollback:
  resume: python3 preprocess_c.py --resume checkpoints/campaign.json inputs "$RACKPROOF_OUTPUT"
  state: [checkpoints]
