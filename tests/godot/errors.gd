extends "suite.gd"
## Bad files and arguments give one error from the extension that names the cause.


class ErrorRecorder:
	extends Logger
	var messages: Array[String] = []

	func _log_error(
		_function: String, file: String, _line: int, code: String, rationale: String,
		_editor_notify: bool, _error_type: int, _backtraces: Array[ScriptBacktrace]
	) -> void:
		if file.ends_with(".rs"):
			messages.append(code + rationale)


func test_bad_files_are_named() -> void:
	for source: String in ["bricks_albedo.mwt", "terrain.mwh"]:
		var bytes := FileAccess.get_file_as_bytes("res://assets/" + source)
		var flipped := bytes.duplicate()
		flipped[-9] ^= 1
		var newer := bytes.duplicate()
		newer[4] = 99
		var cases := {"checksum": flipped, "version 99": newer, "more bytes": bytes.slice(0, 300), "not a mipwave": "text".to_utf8_buffer()}
		for cause: String in cases:
			var path := frame_directory.path_join("bad." + source.get_extension())
			var file := FileAccess.open(path, FileAccess.WRITE)
			file.store_buffer(cases[cause])
			file.close()
			_expect_error(func() -> void: check(load(path) == null, path + " does not load"), [path.get_file(), cause])


func test_bad_arguments_are_named() -> void:
	var map: MipwaveHeightmap = load("res://assets/terrain.mwh")
	_expect_error(func() -> void: map.get_image(Rect2i(-1, 0, 5, 5)), ["terrain.mwh", "not within"])
	_expect_error(func() -> void: map.get_image(Rect2i(), 40), ["mip 40"])
	_expect_error(func() -> void: map.create_shape(Rect2i(0, 0, 1, 5)), ["2x2"])
	_expect_error(func() -> void: map.edit(Rect2i(0, 0, 2, 2), [1.0]), ["2x2"])
	_expect_error(func() -> void: MipwaveHeightmap.new().get_height(Vector2.ZERO), ["no heightmap"])


func _expect_error(action: Callable, words: Array[String]) -> void:
	var recorder := ErrorRecorder.new()
	OS.add_logger(recorder)
	action.call()
	OS.remove_logger(recorder)
	var has_words := recorder.messages.size() == 1 and words.all(recorder.messages[0].contains)
	check(has_words, "one error with %s, not %s" % [words, recorder.messages])
