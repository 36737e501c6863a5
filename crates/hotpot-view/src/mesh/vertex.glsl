// From a model's vertices to the eye's space.

#ifdef VERTEX
layout(location = 0) in vec3 stored_position;
layout(location = 1) in vec3 stored_normal;
layout(location = 2) in vec4 stored_tangent;
layout(location = 3) in vec2 stored_uv[4];
layout(location = 7) in vec4 stored_color;
layout(location = 11) in vec3 posed_position;
layout(location = 12) in vec3 posed_normal;
layout(location = 13) in vec4 posed_tangent;
uniform mat4 projection, to_eye;
uniform mat3 normal_to_eye;
// The base and then the scale of each set of texture coordinates.
uniform vec4 uv_ranges[4];
uniform bool is_posed, has_color, is_color_srgb;
out Vertex { vec3 position, normal, tangent, bitangent; vec4 color; vec2 uv[4]; } vertex;

vec3 unit(vec3 v) { return v == vec3(0.0) ? v : normalize(v); }

void main() {
    vec3 normal = is_posed ? posed_normal : stored_normal;
    vec4 tangent = is_posed ? posed_tangent : stored_tangent;
    vertex.position = (to_eye * vec4(is_posed ? posed_position : stored_position, 1.0)).xyz;
    vertex.normal = unit(normal_to_eye * normal);
    vertex.tangent = unit(mat3(to_eye) * tangent.xyz);
    vertex.bitangent = unit(mat3(to_eye) * cross(normal, tangent.xyz)) * tangent.w;
    vertex.color = has_color ? stored_color : vec4(1.0);
    if (is_color_srgb) vertex.color.rgb = to_linear(vertex.color.rgb);
    for (int set = 0; set < 4; set++) vertex.uv[set] = uv_ranges[set].xy + uv_ranges[set].zw * stored_uv[set];
    gl_Position = projection * vec4(vertex.position, 1.0);
    gl_PointSize = 3.0;
}
#endif
