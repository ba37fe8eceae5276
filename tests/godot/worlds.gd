extends "suite.gd"
## `MipwaveWorld`, and wavelet storage as a `MipwaveHeightmap`.

const PATH := "res://assets/world.mwh"


func test_queries_match_the_source_in_world_space() -> void:
	var world := _open(PATH)
	var source := FileAccess.get_file_as_bytes("res://sources/terrain_129x129.r32").to_float32_array()
	check(world.get_size() == Vector2i(129, 129), "the size")
	check(world.get_origin() == Vector2(-128, 0) and world.get_spacing() == Vector2(2, 2), "the placement")
	var heights := world.get_image(Rect2i()).get_data().to_float32_array()
	for index in source.size():
		var height := world.get_height(Vector3(2 * (index % 129) - 128, 0, 2 * floori(index / 129.0)))
		if height != heights[index] or absf(height - source[index]) > 0.01:
			return check(false, "sample %d is %f, not %f" % [index, height, source[index]])
	var bounds := world.get_height_bounds(Rect2(-128, 0, 256, 256))
	check(bounds == Vector2(Array(heights).min(), Array(heights).max()), "the bounds")


func test_a_ray_hits_the_triangles() -> void:
	var world := _open(PATH)
	var hit := world.intersect_ray(Vector3(-100, 2000, 30), Vector3(40, -2000, 150))
	check(absf(hit.position.y - world.get_triangle_height(hit.position)) < 0.01, "the position")
	check(hit.normal.dot(world.get_normal(hit.position)) > 0.8 and hit.level == 0, "the normal")
	check(world.intersect_ray(Vector3(0, 2000, 30), Vector3(0, 1999, 30)).is_empty(), "a short ray")


func test_edits_are_saved_without_drift() -> void:
	var world := _open(PATH)
	var expected := world.get_image(Rect2i()).get_data().to_float32_array()
	check(world.edit(Rect2i(10, 20, 1, 1), [500.0]) == OK, "the edit")
	expected[20 * 129 + 10] = world.get_height(Vector3(-108, 0, 40))
	check(absf(expected[20 * 129 + 10] - 500.0) < 0.001, "the edited height")
	check(world.save("user://edited_world.mwh") == OK, "saving")
	var saved := _open("user://edited_world.mwh").get_image(Rect2i())
	check(saved.get_data().to_float32_array() == expected, "the saved heights")


func test_invalid_calls_return_errors() -> void:
	check(MipwaveWorld.new().open("res://assets/terrain.mwh") == ERR_INVALID_DATA, "block storage")
	check(is_nan(MipwaveWorld.new().get_height(Vector3.ZERO)), "a world that is not open")
	check(_open(PATH).edit(Rect2i(128, 0, 2, 1), [0.0, 0.0]) == ERR_INVALID_PARAMETER, "a bad rectangle")
	check(_open(PATH).save(PATH) == ERR_ALREADY_IN_USE, "saving over the open file")


func test_the_file_also_loads_as_blocks() -> void:
	var map: MipwaveHeightmap = load(PATH)
	var difference := map.get_height(Vector2(64, 30)) - _open(PATH).get_height(Vector3(0, 0, 60))
	check(absf(difference) < 0.3, "the height")


func _open(path: String) -> MipwaveWorld:
	var world := MipwaveWorld.new()
	check(world.open(path) == OK, "opening " + path)
	world.update()
	check(world.request_area(Vector3(0, 0, 128), 200.0), "the area")
	return world
