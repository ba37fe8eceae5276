extends "suite.gd"
## Every variant of the shader functions gives the bits that the CPU does.

const FORMATS: Array[String] = ["classic", "8", "4", "2"]

## Draws green where the functions agree with `expected`, which holds the CPU's heights.
const SOURCE := """
shader_type canvas_item;
uniform {sampler} blocks : filter_nearest;
uniform ivec4 map;
uniform sampler2D expected : filter_nearest;
uniform int level;
uniform float tolerance;
#include "res://variants/{variant}.gdshaderinc"

void fragment() {
	ivec2 coordinates = ivec2(UV * vec2(textureSize(expected, 0)));
	uint expected_bits = floatBitsToUint(texelFetch(expected, coordinates, 0).x);
	float height = mw_fetch({texture}, map, coordinates, level);
	bool is_equal = floatBitsToUint(height) == expected_bits
		|| abs(height - uintBitsToFloat(expected_bits)) < tolerance;
	bool is_hole = mw_has_hole({texture}, map, vec2(coordinates * (1 << level)), level);

	// Neighbors lie in one to three blocks, so adjacent pixels loop a different number of times.
	ivec2 before = max(coordinates - 1, ivec2(0));
	ivec2 after = min(coordinates + 1, textureSize(expected, 0) - 1);
	vec4 neighbors = vec4(
		texelFetch(expected, ivec2(before.x, coordinates.y), 0).x, texelFetch(expected, ivec2(coordinates.x, before.y), 0).x,
		texelFetch(expected, ivec2(after.x, coordinates.y), 0).x, texelFetch(expected, ivec2(coordinates.x, after.y), 0).x);
	if (!any(equal(floatBitsToUint(neighbors), uvec4(0x7fc00000u)))) {
		vec2 slope = (neighbors.zw - neighbors.xy) / vec2(max(after - before, ivec2(1)));
		vec3 expected_normal = normalize(vec3(-slope.x, float(1 << level), -slope.y));
		vec3 normal = mw_normal({texture}, map, vec2(coordinates * (1 << level)), level, 1.0);
		is_equal = is_equal && distance(normal, expected_normal) < 0.001;
	}
	COLOR = vec4(0.0, float(is_equal && is_hole == (expected_bits == 0x7fc00000u)), 0.0, 1.0);
}
"""


func test_every_variant_equals_the_cpu() -> void:
	for is_array: bool in [false, true]:
		var any_format := _create_shader("any", is_array)
		for format in FORMATS:
			var one_format := _create_shader(format, is_array)
			for shader: Shader in [one_format, any_format]:
				for source: String in ["coast", "terrain" if format == "classic" else "holes"]:
					await _check_map(shader, is_array, "%s_%s" % [source, format])


func _create_shader(format: String, is_array: bool) -> Shader:
	var shader := Shader.new()
	shader.resource_name = format + ("_array" if is_array else "")
	shader.code = SOURCE.format({
		"variant": shader.resource_name,
		"sampler": "sampler2DArray" if is_array else "sampler2D",
		"texture": "blocks, 1" if is_array else "blocks",
	})
	return shader


func _check_map(shader: Shader, is_array: bool, map_name: String) -> void:
	var map: MipwaveHeightmap = load("res://variants/%s.mwh" % map_name)
	var blocks: Texture = map.get_texture()
	if is_array:
		var layer := map.get_block_image()
		blocks = Texture2DArray.new()
		blocks.create_from_images([Image.create_empty(layer.get_width(), layer.get_height(), false, layer.get_format()), layer])

	# The mips, one below another.
	var column := Control.new()
	var sample_count := 0
	var top := 0
	for level in map.get_mip_count():
		var material := ShaderMaterial.new()
		material.shader = shader
		material.set_shader_parameter("blocks", blocks)
		material.set_shader_parameter("map", map.get_constants())
		material.set_shader_parameter("expected", ImageTexture.create_from_image(map.get_image(Rect2i(), level)))
		material.set_shader_parameter("level", level)
		# Classic blocks interpolate in `f64` on the CPU, so they may differ in the last bits.
		material.set_shader_parameter("tolerance", 0.0001 if map_name.ends_with("classic") else 0.0)
		var panel := ColorRect.new()
		panel.color = Color.RED
		panel.material = material
		panel.position.y = top
		panel.size = map.get_size(level)
		column.add_child(panel)
		top += map.get_size(level).y
		sample_count += map.get_size(level).x * map.get_size(level).y

	var pixels := (await render(column, Vector2i(map.get_size().x, top))).get_data()
	var green_count := 0
	for offset in range(0, pixels.size(), 3):
		green_count += int(pixels[offset] == 0 and pixels[offset + 1] == 255)
	check(green_count == sample_count, "%s in %s: %d of %d samples" % [map_name, shader.resource_name, green_count, sample_count])
