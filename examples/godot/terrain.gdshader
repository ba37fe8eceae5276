shader_type spatial;

uniform sampler2D blocks : filter_nearest;
uniform ivec4 constants;
uniform float spacing;
uniform sampler2D albedo : source_color, filter_linear_mipmap_anisotropic, repeat_enable;

#include "res://addons/mipwave/mipwave.gdshaderinc"

void vertex() {
	vec4 surface = mw_normal_and_height(blocks, constants, VERTEX.xz / spacing, 0, spacing);
	VERTEX.y = surface.w;
	NORMAL = surface.xyz;
	UV = VERTEX.xz / 30.0;
}

void fragment() {
	ALBEDO = texture(albedo, UV).rgb;
	ROUGHNESS = 0.9;
}
