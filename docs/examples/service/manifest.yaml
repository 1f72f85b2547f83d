format: 1
application: {name: sentiment, version: "1", files: "*.py"}
workdir: .
env: {PORT: 8431}
service:
  start: python3 serve.py
  ready: curl -fsS --noproxy '*' "http://127.0.0.1:$PORT/health"
  timeout: 1m
execution:
  run: python3 load.py
  gpus: 0
result:
  - name: Every label is right
    number: {file: requests.csv, field: right, pick: min, min: 1}
  - name: Tail latency
    number: {file: requests.csv, field: ms, pick: p95, max: 250}
export: {to: exports}
