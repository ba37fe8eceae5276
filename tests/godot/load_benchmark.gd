extends SceneTree
## Times loading textures as `.mwt` and from PNG. Arguments: the directories of the two.

const ROUND_COUNT := 3


func _initialize() -> void:
	var directories := OS.get_cmdline_user_args()
	var names := Array(DirAccess.get_files_at(directories[1])).map(func(file: String) -> String: return file.get_basename())
	var loaders := {
		"`.mwt`": func(stem: String) -> Texture2D: return ResourceLoader.load(directories[0].path_join(stem + ".mwt"), "", ResourceLoader.CACHE_MODE_IGNORE),
		"PNG, with mips generated": func(stem: String) -> Texture2D: return _load_png(directories[1].path_join(stem + ".png")),
	}
	var results := {}
	for _round in ROUND_COUNT:
		for title: String in loaders:
			var memory_before := await _get_texture_memory()
			var start := Time.get_ticks_usec()
			var textures := names.map(loaders[title])
			var milliseconds := (Time.get_ticks_usec() - start) / 1000.0
			var megabytes := (await _get_texture_memory() - memory_before) / 1048576.0
			results[title] = [minf(milliseconds, results.get(title, [INF])[0]), megabytes]
			textures.clear()

	print("\n%d textures on %s, %s\n" % [names.size(), RenderingServer.get_current_rendering_method(), RenderingServer.get_video_adapter_name()])
	print("| Source | Load time, ms | Video memory, MiB |\n|---|--:|--:|")
	for title: String in results:
		print("| %s | %.0f | %.1f |" % [title, results[title][0], results[title][1]])
	quit()


func _load_png(path: String) -> Texture2D:
	var image := Image.load_from_file(path)
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)


## Freed textures are released a few frames later.
func _get_texture_memory() -> int:
	for _frame in 5:
		await RenderingServer.frame_post_draw
	return RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED)
