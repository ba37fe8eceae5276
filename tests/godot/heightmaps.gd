extends "suite.gd"
## The `MipwaveHeightmap` resource.


func test_heights_match_the_source() -> void:
	var map := _load_terrain()
	var source := FileAccess.get_file_as_bytes("res://sources/terrain_129x129.r32").to_float32_array()
	var image := map.get_image()
	check(image.get_format() == Image.FORMAT_RF and image.get_size() == Vector2i(129, 129), "the image")
	var heights := image.get_data().to_float32_array()
	for index in source.size():
		var height := map.get_height(Vector2(index % 129, floori(index / 129.0)))
		if height != heights[index] or absf(height - source[index]) > 0.3:
			return check(false, "sample %d is %f, not %f" % [index, height, source[index]])


func test_rectangles_and_normals_agree_with_heights() -> void:
	var map := _load_terrain()
	var rect := Rect2i(5, 9, 30, 7)
	check(map.get_image(rect).get_data() == map.get_image().get_region(rect).get_data(), "the image")
	var shape := map.create_shape(rect)
	check(Vector2i(shape.map_width, shape.map_depth) == rect.size, "the shape's size")
	check(shape.map_data == map.get_image(rect).get_data().to_float32_array(), "the shape's heights")
	var rise_x := map.get_height(Vector2(41, 50)) - map.get_height(Vector2(39, 50))
	var rise_z := map.get_height(Vector2(40, 51)) - map.get_height(Vector2(40, 49))
	var expected := Vector3(-rise_x, 6.0, -rise_z).normalized()
	check(map.get_normal(Vector2(40, 50), 3.0).is_equal_approx(expected), "the normal")


func test_edit_updates_the_texture_and_survives_saving() -> void:
	var map := _load_terrain()
	var texture := map.get_texture()
	var heights_on_change: Array[float] = []
	var record_height := func() -> void: heights_on_change.append(map.get_height(Vector2(10, 9)))
	map.changed.connect(record_height)
	var pit := PackedFloat32Array()
	pit.resize(32)
	pit.fill(-500.0)
	check(map.edit(Rect2i(8, 8, 8, 4), pit) == OK, "the edit succeeds")
	map.changed.disconnect(record_height)
	check(heights_on_change == [-500.0], "`changed` is emitted once, after the edit")
	check(texture.get_image().get_data() == map.get_block_image().get_data(), "the texture follows")

	var path := frame_directory.path_join("edited.mwh")
	FileAccess.open(path + ".tmp", FileAccess.WRITE).store_string("unrelated")
	check(ResourceSaver.save(map, path) == OK, "saving succeeds")
	check(FileAccess.get_file_as_string(path + ".tmp") == "unrelated", "no other file changes")
	check(load(path).get_image().get_data() == map.get_image().get_data(), "the file has the edit")


func _load_terrain() -> MipwaveHeightmap:
	return ResourceLoader.load("res://assets/terrain.mwh", "", ResourceLoader.CACHE_MODE_IGNORE)
