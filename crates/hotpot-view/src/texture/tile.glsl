// One image of a texture, beside or against its source.

#ifdef VERTEX
uniform vec4 corners;
out vec2 place;

void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(mix(corners.xy, corners.zw, place), 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
const int WIPE = 1, ERROR = 2;
const int RGBA = 0, RGB = 1;
uniform sampler2D cooked, source;
// The share of the cooked image that is not padding.
uniform vec2 extent;
// 1 for each channel that the format stores.
uniform vec4 stored;
uniform int compare, channels;
uniform bool bottom_up, premultiplied, is_light, is_signed, is_color;
uniform float wipe, exposure, gain;
in vec2 place;
out vec4 pixel;

vec4 shown(vec4 texel) {
    texel = mix(vec4(0.0, 0.0, 0.0, 1.0), texel, stored);
    if (stored.g == 0.0 && channels <= RGB) texel.rgb = texel.rrr;
    return vec4(is_light ? to_srgb(texel.rgb * exposure) : clamp(texel.rgb * exposure, 0.0, 1.0), texel.a);
}

// Black through purple, red and yellow to white.
vec3 heat(float t) {
    return clamp(vec3(2.2 * t, 2.0 * t - 0.7, max(0.6 - 3.0 * abs(t - 0.2), 4.0 * t - 3.0)), 0.0, 1.0);
}

void main() {
    vec2 uv = vec2(place.x, bottom_up ? 1.0 - place.y : place.y);
    vec4 texel = texture(cooked, uv * extent);
    if (is_signed) texel = texel * 0.5 + 0.5;
    texel = shown(texel);
    vec4 original = shown(texture(source, uv));
    if (compare == ERROR) {
        vec4 gap = abs(texel - original);
        // Colour that cannot be seen does not count.
        if (is_color && channels == RGBA && max(texel.a, original.a) == 0.0) gap = vec4(0.0);
        float worst = channels > RGB ? gap[channels - 2] : max(max(gap.r, gap.g), gap.b);
        pixel = vec4(heat(gain * (channels == RGBA ? max(worst, gap.a) : worst)), 1.0);
        return;
    }
    if (compare == WIPE && place.x < wipe) texel = original;
    vec3 color = channels > RGB ? vec3(texel[channels - 2]) : texel.rgb;
    if (channels == RGBA) {
        ivec2 square = ivec2(gl_FragCoord.xy) / 10;
        vec3 behind = vec3(((square.x + square.y) & 1) == 0 ? 0.2 : 0.26);
        color = color * (premultiplied ? 1.0 : texel.a) + behind * (1.0 - texel.a);
    }
    pixel = vec4(color, 1.0);
}
#endif
