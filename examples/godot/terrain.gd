@tool
extends StaticBody3D
## Draws a heightmap and collides with it. Sample (x, y) lies at (x, 0, y) times `spacing`.

@export var heightmap: MipwaveHeightmap
@export var material: ShaderMaterial
## The distance between samples, in meters.
@export var spacing := 6.0


func _ready() -> void:
	var cell_count: Vector2i = heightmap.get_size() - Vector2i.ONE
	var center := Vector3(cell_count.x, 0.0, cell_count.y) * spacing / 2.0

	var grid := PlaneMesh.new()
	grid.size = cell_count * spacing
	grid.center_offset = center
	grid.subdivide_width = cell_count.x - 1
	grid.subdivide_depth = cell_count.y - 1

	# A copy, so that the editor does not save the block texture into the scene.
	var bound_material: ShaderMaterial = material.duplicate()
	bound_material.set_shader_parameter("blocks", heightmap.get_texture())
	bound_material.set_shader_parameter("constants", heightmap.get_constants())
	bound_material.set_shader_parameter("spacing", spacing)

	var surface := MeshInstance3D.new()
	surface.mesh = grid
	surface.material_override = bound_material
	# The mesh is flat until the vertex shader displaces it.
	surface.extra_cull_margin = 1000.0
	add_child(surface)

	var collider := CollisionShape3D.new()
	collider.position = center
	collider.scale = Vector3.ONE * spacing
	collider.shape = heightmap.create_shape(Rect2i(), spacing)
	heightmap.changed.connect(func() -> void: collider.shape = heightmap.create_shape(Rect2i(), spacing))
	add_child(collider)
