extends "suite.gd"
## `.mwt` files as textures.

const NAMES: Array[String] = ["bricks_albedo", "bricks_normal", "bricks_roughness"]


func test_formats_follow_the_file() -> void:
	var expected_formats := {
		"bricks_albedo": Image.FORMAT_BPTC_RGBA,
		"bricks_normal": Image.FORMAT_RGTC_RG,
		"bricks_roughness": Image.FORMAT_RGTC_R,
		"lossless": Image.FORMAT_RGBA8,
		"size_50x30": Image.FORMAT_RGBA8,
		"size_100x36": Image.FORMAT_BPTC_RGBA,
	}
	for file_name: String in expected_formats:
		var texture: ImageTexture = load("res://assets/%s.mwt" % file_name)
		check(texture.get_format() == expected_formats[file_name], "format of " + file_name)
		check(texture.get_image().has_mipmaps(), "mips of " + file_name)


func test_loading_thread_gives_the_same_texels() -> void:
	var paths := NAMES.map(func(file_name: String) -> String: return "res://assets/%s.mwt" % file_name)
	for path: String in paths:
		ResourceLoader.load_threaded_request(path, "Texture2D", true, ResourceLoader.CACHE_MODE_IGNORE)
	for path: String in paths:
		while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
			await get_tree().process_frame
		var threaded: Texture2D = ResourceLoader.load_threaded_get(path)
		check(threaded.get_image().get_data() == load(path).get_image().get_data(), path)


## A wrong transfer function, normal convention or mip shows as a difference from the PNG files.
func test_material_matches_its_source_images() -> void:
	var encoded := NAMES.map(func(file_name: String) -> Texture2D: return load("res://assets/%s.mwt" % file_name))
	var sources := NAMES.map(_load_source)
	var actual := await _render_material(encoded[0], encoded[1], encoded[2])
	var expected := await _render_material(sources[0], sources[1], sources[2])
	var without_normals := await _render_material(sources[0], null, sources[2])
	save_frame(actual, "material")
	save_frame(expected, "material_from_png")
	var psnr := measure_psnr(expected, actual)
	var control_psnr := measure_psnr(expected, without_normals)
	print("  %.1f dB from the PNG files, and %.1f dB without a normal map" % [psnr, control_psnr])
	check(psnr > 35.0 and psnr > control_psnr + 6.0, "the material looks like its source")


func _load_source(file_name: String) -> Texture2D:
	var image := Image.load_from_file("res://sources/%s.png" % file_name)
	image.convert(Image.FORMAT_RGBA8)
	image.generate_mipmaps(file_name == "bricks_normal")
	return ImageTexture.create_from_image(image)


func _render_material(albedo: Texture2D, normal: Texture2D, roughness: Texture2D) -> Image:
	var material := StandardMaterial3D.new()
	material.albedo_texture = albedo
	material.normal_enabled = normal != null
	material.normal_texture = normal
	material.roughness_texture = roughness
	var wall := MeshInstance3D.new()
	wall.mesh = QuadMesh.new()
	wall.material_override = material
	wall.rotation.y = 0.5
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-0.7, 0.3, 0.0)
	var camera := Camera3D.new()
	camera.position.z = 0.6
	var scene := Node3D.new()
	for child: Node in [wall, sun, camera]:
		scene.add_child(child)
	return await render(scene, Vector2i(384, 384))
