extends SceneTree
## Runs suites inside the engine. Arguments: a directory for frames, then the names of the suites.


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var failure_count := 0
	for suite_name in arguments.slice(1):
		var suite: Node = load("res://tests/%s.gd" % suite_name).new()
		suite.frame_directory = arguments[0]
		root.add_child.call_deferred(suite)
		await suite.ready
		for method in suite.get_method_list():
			if method.name.begins_with("test_"):
				print("%s: %s" % [suite_name, method.name])
				await suite.call(method.name)
		failure_count += suite.failure_count
		suite.queue_free()
		await process_frame
	print("%d failures" % failure_count)
	quit(mini(failure_count, 1))
