extends "suite.gd"
## The demo scene, which also runs from an exported pack.


func test_crate_rests_on_the_drawn_terrain() -> void:
	var demo: Node3D = load("res://demo.tscn").instantiate()
	add_child(demo)
	var crate: RigidBody3D = demo.get_node("Crate")
	var camera: Camera3D = demo.get_node("Camera")
	var terrain := demo.get_node("Terrain")
	var map: MipwaveHeightmap = terrain.heightmap
	# Software rendering is too slow to draw every step of the fall.
	RenderingServer.render_loop_enabled = false
	for _step in 900:
		await get_tree().physics_frame
	RenderingServer.render_loop_enabled = true

	var clearance := crate.position.y - map.get_height(Vector2(crate.position.x, crate.position.z) / terrain.spacing)
	check(crate.linear_velocity.length() < 0.1, "the crate is at rest")
	check(clearance > 2.5 and clearance < 5.0, "the crate's center is %f above the ground" % clearance)

	var frame := await capture(get_viewport())
	save_frame(frame, "demo")
	var ground := frame.get_pixel(frame.get_width() / 4, frame.get_height() - 20)
	check(ground.r > ground.b and ground.r > 0.1, "the terrain is lit and textured")

	# If the drawn ground lay above the collision shape, it would hide the crate.
	var center := Vector2i(camera.unproject_position(crate.position))
	var around_crate := Rect2i(center - Vector2i(8, 8), Vector2i(16, 16))
	crate.hide()
	var without_crate := await capture(get_viewport())
	check(measure_psnr(frame.get_region(around_crate), without_crate.get_region(around_crate)) < 30.0, "the crate is visible")
