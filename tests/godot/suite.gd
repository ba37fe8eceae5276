extends Node
## The base of each suite: assertions, and rendering to an image.

var frame_directory: String
var failure_count := 0


func check(condition: bool, description: String) -> void:
	if not condition:
		failure_count += 1
		print("  FAILED: ", description)


## Renders `scene` in a world of its own, frees it, and returns the frame.
func render(scene: Node, size: Vector2i) -> Image:
	var viewport := SubViewport.new()
	viewport.size = size
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	viewport.add_child(scene)
	add_child(viewport)
	var frame := await capture(viewport)
	viewport.queue_free()
	return frame


func capture(viewport: Viewport) -> Image:
	await RenderingServer.frame_post_draw
	await RenderingServer.frame_post_draw
	var frame := viewport.get_texture().get_image()
	frame.convert(Image.FORMAT_RGB8)
	return frame


func save_frame(frame: Image, frame_name: String) -> void:
	frame.save_png(frame_directory.path_join(frame_name + ".png"))


func measure_psnr(expected: Image, actual: Image) -> float:
	return expected.compute_image_metrics(actual, false)["peak_snr"]
