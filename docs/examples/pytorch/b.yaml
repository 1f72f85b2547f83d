# The candidate: the same job on NumPy 2, in a virtual environment of its own. See README.md.
format: 1
application:
  name: spirals
  version: B
  files: [train.py]
dependencies: {torch: "2.13.0", numpy: "2.2.6"}
workdir: .
activate: source .venv-b/bin/activate
launch: Activate .venv-b, then run python train.py data campaign --resume campaign/checkpoint.pt in tmux.
change: {reason: Move to NumPy 2.}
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
