format: 1
application: {name: word-count, version: "1", files: count.sh}
container:
  image: docker.io/library/busybox:1.36
  options: --network=none
workdir: .
loading: {inputs: "texts/*.txt", count: 2}
execution:
  run: sh count.sh
  gpus: 0
result:
  - name: A count for each text
    identifiers: {files: "*.count", expect: inputs}
  - name: Right count
    command:
      run: test "$(cat "$RACKPROOF_OUTPUT/second.count")" -eq 5
export: {to: exports}
rollback: {resume: sh count.sh}
