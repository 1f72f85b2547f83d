format: 1
application: {name: count}
workdir: .
execution:
  run: cd "$RACKPROOF_OUTPUT" && for n in 1 2 3; do echo $n > $n.txt; done && echo '{"total":6}' > sum.json
  gpus: 0
result:
  - name: All three
    identifiers: {files: "*.txt", expect: "1..3"}
  - name: Same files
    identical: {files: "*.txt"}
  - name: Same total
    number: {file: sum.json, field: total, equals: reference}
export: {to: exports}
