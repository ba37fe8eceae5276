// glTF's metallic-roughness material, under a light at the camera and a gradient sky.

export const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv0;
layout(location = 3) in vec2 uv1;
uniform mat4 modelMatrix, viewProjection;
out vec3 worldPosition, worldNormal;
out vec4 uvs;

void main() {
  worldPosition = (modelMatrix * vec4(position, 1)).xyz;
  worldNormal = transpose(inverse(mat3(modelMatrix))) * normal;
  uvs = vec4(uv0, uv1);
  gl_Position = viewProjection * vec4(worldPosition, 1);
  gl_PointSize = 2.0;
}`;

export const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 worldPosition, worldNormal;
in vec4 uvs;
uniform sampler2D maps[5];
uniform mat4 uvMatrices[5], cameraMatrix;
// The UV set of each map, or -1 without the map.
uniform int uvSets[5];
uniform vec4 baseColorFactor;
uniform vec3 emissiveFactor;
uniform float metallicFactor, roughnessFactor, normalScale, alphaCutoff;
uniform bool isBlended;
out vec4 fragmentColor;

#define UV(slot) (uvMatrices[slot] * vec4(uvSets[slot] == 1 ? uvs.zw : uvs.xy, 0, 1)).xy
#define SAMPLE(slot, absent) (uvSets[slot] < 0 ? absent : texture(maps[slot], UV(slot)))

vec3 computeNormal() {
  vec3 dx = dFdx(worldPosition), dy = dFdy(worldPosition);
  vec3 faceNormal = cross(dx, dy);
  vec3 normal = normalize(worldNormal == vec3(0) ? faceNormal : worldNormal);
  normal *= gl_FrontFacing || worldNormal == vec3(0) ? 1.0 : -1.0;
  // The gradients of U and V along the surface. glTF's V points down, and its bitangent up.
  vec2 uvDx = dFdx(UV(2)), uvDy = dFdy(UV(2));
  vec3 tangent = cross(dy, normal) * uvDx.x + cross(normal, dx) * uvDy.x;
  vec3 bitangent = -cross(dy, normal) * uvDx.y - cross(normal, dx) * uvDy.y;
  float scale = max(length(tangent), length(bitangent));
  vec2 xy = SAMPLE(2, vec4(0.5)).xy * 2.0 - 1.0;
  vec3 slope = scale > 0.0 ? (tangent * xy.x + bitangent * xy.y) * normalScale / scale : vec3(0);
  return normalize(slope + normal * sqrt(max(1.0 - dot(xy, xy), 1e-4)));
}

vec3 sampleSky(vec3 direction, float roughness) {
  float height = smoothstep(-0.1 - roughness, 0.1 + roughness, direction.y);
  return mix(vec3(0.22, 0.2, 0.18), vec3(0.7, 0.75, 0.85), height);
}

void main() {
  vec4 base = baseColorFactor * SAMPLE(0, vec4(1));
  vec4 surface = SAMPLE(1, vec4(1));
  float metalness = metallicFactor * surface.b;
  float roughness = max(roughnessFactor * surface.g, 0.08);
  vec3 normal = computeNormal();
  vec3 view = normalize(cameraMatrix[3].xyz - worldPosition);
  vec3 light = normalize(mat3(cameraMatrix) * vec3(-0.5, 0.7, 0.8));
  vec3 halfway = normalize(view + light);
  vec3 diffuse = base.rgb * (1.0 - metalness);
  vec3 specular = mix(vec3(0.04), base.rgb, metalness);

  // GGX, with Kelemen's visibility.
  float alpha2 = pow(roughness, 4.0);
  float denominator = pow(max(dot(normal, halfway), 0.0), 2.0) * (alpha2 - 1.0) + 1.0;
  float highlight = alpha2 / (4.0 * pow(denominator * max(dot(light, halfway), 0.1), 2.0));
  vec3 direct = (diffuse + specular * highlight) * max(dot(normal, light), 0.0) * 0.7;
  vec3 ambient = diffuse * sampleSky(normal, 1.0) + specular * sampleSky(reflect(-view, normal), roughness);
  vec3 color = direct + ambient * SAMPLE(3, vec4(1)).r + emissiveFactor * SAMPLE(4, vec4(1)).rgb;
  if (base.a < alphaCutoff) discard;
  float alpha = isBlended ? base.a : 1.0;
  fragmentColor = vec4(pow(min(color, 1.0), vec3(1.0 / 2.2)) * alpha, alpha);
}`;
