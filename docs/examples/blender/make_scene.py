"""Builds scene.blend: Suzanne turning on a floor. Run with `blender -b --factory-startup -P make_scene.py`."""

import math
from pathlib import Path

import bpy

bpy.data.objects.remove(bpy.data.objects["Cube"])
bpy.ops.mesh.primitive_plane_add(size=30, location=(0, 0, -1.5))
bpy.ops.mesh.primitive_monkey_add(size=3)
monkey = bpy.context.object
material = bpy.data.materials.new("Clay")
material.use_nodes = True
material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (0.8, 0.25, 0.08, 1)
monkey.data.materials.append(material)
for frame, degrees in ((1, 0), (4, 120)):
    monkey.rotation_euler.z = math.radians(degrees)
    monkey.keyframe_insert("rotation_euler", frame=frame)

scene = bpy.context.scene
scene.frame_start, scene.frame_end = 1, 4
scene.render.engine = "CYCLES"
scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = 160, 90, 100
scene.render.image_settings.file_format = "PNG"
scene.cycles.samples = 32
scene.cycles.use_denoising = False  # Debian's build has no denoiser
bpy.ops.wm.save_as_mainfile(filepath=str(Path("scene.blend").resolve()))
