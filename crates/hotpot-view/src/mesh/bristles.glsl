// A short line along each vertex's normal.

#ifdef GEOMETRY
layout(points) in;
layout(line_strip, max_vertices = 2) out;
uniform mat4 projection;
in Vertex { vec3 position, normal, tangent, bitangent; vec4 color; vec2 uv[4]; } vertex[];

void main() {
    for (int end = 0; end < 2; end++) {
        gl_Position = projection * vec4(vertex[0].position + 0.04 * end * vertex[0].normal, 1.0);
        EmitVertex();
    }
}
#endif

#ifdef FRAGMENT
out vec4 pixel;

void main() { pixel = vec4(0.35, 0.8, 1.0, 1.0); }
#endif
