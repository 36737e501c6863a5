// A pool of light behind the model.

#ifdef VERTEX
out vec2 place;

void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    gl_Position = vec4(place, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
in vec2 place;
out vec4 pixel;

void main() {
    pixel = vec4(mix(vec3(0.19, 0.205, 0.245), vec3(0.067, 0.071, 0.086), smoothstep(0.0, 1.45, length(place))), 1.0);
}
#endif
