# The reference: a training job on NumPy 1.26. See README.md.
format: 1
application:
  name: spirals
  version: A
  files: [train.py]
dependencies: {torch: "2.13.0", numpy: "1.26.4"}
workdir: .
activate: source .venv-a/bin/activate
launch: Activate .venv-a, then run python train.py data campaign --resume campaign/checkpoint.pt in tmux.
access:
  paths: {data: read, campaign: write}
loading:
  inputs: data/*.csv
  count: 4
execution:
  run: python train.py data "$RACKPROOF_OUTPUT"
  timeout: 5m
  gpus: 0 # 1 on a GPU host
result:
  - name: Final loss
    number: {file: metrics.jsonl, field: loss, pick: last, max: 0.1}
  - name: Accuracy is kept
    number: {file: metrics.jsonl, field: val.acc, pick: last, min: 0.95, equals: reference, abs_tol: 0.01}
  - name: Checkpoint is saved
    files: {files: checkpoint.pt, count: 1, min_bytes: 10000}
  - name: Checkpoint resumes
    command:
      run: python train.py data scratch --epochs 1 --resume "$RACKPROOF_OUTPUT/checkpoint.pt"
      timeout: 2m
export:
  to: exported
rollback:
  resume: python train.py data scratch --epochs 1 --resume campaign/checkpoint.pt
  state: [campaign]
