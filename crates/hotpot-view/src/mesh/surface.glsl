// A surface in a studio whose lights stay with the eye.

#ifdef FRAGMENT
const int TEXTURED = 0, SMOOTH = 1, FLAT = 2, NORMALS = 3, UV = 4, PARTS = 5, WIREFRAME = 6;
const int OPAQUE = 0, MASK = 1;
const float PI = 3.14159265;

// How to read a texture. A `set` of -1 means that there is none.
struct Map { int set; mat3 transform; bool is_srgb, is_grey, is_premultiplied; };
uniform sampler2D base_texture, metal_texture, normal_texture, occlusion_texture, emissive_texture;
uniform Map base_map, metal_map, normal_map, occlusion_map, emissive_map;
uniform vec4 base_color, tint;
uniform vec3 emissive;
uniform float metallic, roughness, alpha_cutoff, normal_scale, occlusion_strength;
uniform int shading, alpha_mode;
uniform bool is_unlit, is_surface;
in Vertex { vec3 position, normal, tangent, bitangent; vec4 color; vec2 uv[4]; } vertex;
out vec4 pixel;

vec4 read(sampler2D image, Map map) {
    if (map.set < 0) return vec4(1.0);
    vec2 uv = map.set == 0 ? vertex.uv[0] : map.set == 1 ? vertex.uv[1] : map.set == 2 ? vertex.uv[2] : vertex.uv[3];
    vec4 texel = texture(image, (map.transform * vec3(uv, 1.0)).xy);
    if (map.is_grey) texel.rgb = texel.rrr;
    if (map.is_premultiplied) texel.rgb /= max(texel.a, 0.004);
    return vec4(map.is_srgb ? to_linear(texel.rgb) : texel.rgb, texel.a);
}

vec3 room(vec3 toward, float rough) {
    float width = 0.15 + rough;
    vec3 walls = mix(vec3(0.10, 0.09, 0.085), vec3(0.42, 0.45, 0.52), smoothstep(-width, width, toward.y));
    return walls + 0.5 * (1.0 - rough) * smoothstep(0.8 - rough, 0.95, dot(toward, vec3(-0.6, 0.48, 0.64)));
}

// GGX, with Schlick's Fresnel term and Kelemen's visibility term.
vec3 lamp(vec3 toward, vec3 normal, vec3 eye, vec3 diffuse, vec3 specular, float rough) {
    vec3 halfway = normalize(toward + eye);
    float alpha2 = pow(rough, 4.0), along = max(dot(normal, halfway), 0.0), facing = max(dot(eye, halfway), 0.1);
    float spread = along * along * (alpha2 - 1.0) + 1.0;
    vec3 fresnel = mix(specular, vec3(1.0), pow(max(1.0 - facing, 0.0), 5.0));
    vec3 gloss = fresnel * alpha2 / (4.0 * spread * spread * facing * facing);
    return (diffuse + gloss) * max(dot(normal, toward), 0.0);
}

vec3 lit(vec3 color, vec3 normal, float metal, float rough, float occlusion) {
    vec3 eye = normalize(-vertex.position), diffuse = color * (1.0 - metal), specular = mix(vec3(0.04), color, metal);
    rough = clamp(rough, 0.12, 1.0);
    vec3 grazing = mix(specular, vec3(1.0), (1.0 - rough) * pow(1.0 - clamp(dot(normal, eye), 0.0, 1.0), 5.0));
    vec3 light = occlusion * (diffuse * room(normal, 1.0) + grazing * room(reflect(-eye, normal), rough));
    light += vec3(0.85, 0.80, 0.72) * lamp(vec3(-0.48, 0.6, 0.64), normal, eye, diffuse, specular, rough);
    return light + vec3(0.22, 0.26, 0.34) * lamp(vec3(0.96, 0.2, -0.2), normal, eye, diffuse, specular, rough);
}

void main() {
    if (shading == WIREFRAME) {
        pixel = tint;
        return;
    }
    vec3 normal = vec3(0.0, 0.0, 1.0);
    if (is_surface) normal = normalize(cross(dFdx(vertex.position), dFdy(vertex.position)));
    float side = is_surface && !gl_FrontFacing ? -1.0 : 1.0;
    if (shading != FLAT && vertex.normal != vec3(0.0)) normal = side * normalize(vertex.normal);
    if (shading == NORMALS) {
        pixel = vec4(normal * 0.5 + 0.5, 1.0);
        return;
    }
    if (shading != TEXTURED) {
        vec2 square = floor(vertex.uv[0] * 16.0);
        vec3 checker = vec3(fract(vertex.uv[0]) * 0.7 + 0.1, 0.35) * (0.45 + 0.55 * mod(square.x + square.y, 2.0));
        pixel = vec4(to_srgb(lit(shading == UV ? checker : tint.rgb, normal, 0.0, 0.55, 1.0)), 1.0);
        return;
    }
    vec4 color = base_color * vertex.color * read(base_texture, base_map);
    vec2 rough_and_metal = vec2(roughness, metallic) * read(metal_texture, metal_map).gb;
    float occlusion = mix(1.0, read(occlusion_texture, occlusion_map).r, occlusion_strength);
    vec3 glow = emissive * read(emissive_texture, emissive_map).rgb;
    // Two-channel formats leave z out.
    vec2 slope = read(normal_texture, normal_map).xy * 2.0 - 1.0;
    if (normal_map.set >= 0 && vertex.tangent != vec3(0.0)) {
        vec3 along = side * normal_scale * (slope.x * vertex.tangent + slope.y * vertex.bitangent);
        normal = normalize(along + sqrt(max(1.0 - dot(slope, slope), 0.01)) * normal);
    }
    if (alpha_mode == MASK && color.a < alpha_cutoff) discard;
    vec3 light = is_unlit ? color.rgb : glow + lit(color.rgb, normal, rough_and_metal.y, rough_and_metal.x, occlusion);
    pixel = vec4(to_srgb(light), alpha_mode > MASK ? color.a : 1.0);
}
#endif
