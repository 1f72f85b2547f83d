# The candidate: the same frames rendered again at 16 samples. See docs/blender.md.
format: 1
application:
  name: blender
  version: "3.4.1"
  version_command: blender --version
workdir: .
env: {SAMPLES: "16"}
launch: Run the command under execution in tmux, with -o pointing at the shot's folder.
change: {reason: Half the samples for a faster render.}
loading:
  inputs: scene.blend
  count: 1
execution:
  run: >-
    blender -b scene.blend --python-exit-code 1
    --python-expr "import bpy; bpy.context.scene.cycles.samples = $SAMPLES"
    -o "$RACKPROOF_OUTPUT/frames/turn_####" -a -- --cycles-device CPU
  timeout: 10m
  gpus: 0 # 1 on a GPU host, with --cycles-device OPTIX, CUDA or HIP
result:
  - name: Every frame once
    identifiers: {files: "frames/*.png", expect: "0001..0004", pattern: '_(\d{4})\.png$'}
  - name: Frames match the reference
    images: {files: "frames/*.png", size: 160x90, not_blank: true, equals: reference, max_diff: 0.01}
  - name: The turn looks right
    review: {files: "frames/*.png"}
export:
  to: exported
rollback:
  resume: blender -b scene.blend -o "$PWD/scratch/turn_####" -f 1 -- --cycles-device CPU
