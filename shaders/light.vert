// A square around each light of ext/render/light_packer.pyx.

uniform vec2 view[3];
uniform vec4 layer_tint;

in vec4 place;  // centre, radius, and its row of rays or -1
in vec3 beam;   // its direction, and half its width in radians
in vec4 color;

out vec2 offset;  // from the light, in radii
flat out vec4 light_color;  // its colour and its row
flat out vec3 cone;

void main() {
    offset = vec2(float(gl_VertexID & 1), float(gl_VertexID >> 1)) * 2.0 - 1.0;
    light_color = vec4(color.rgb * color.a * layer_tint.rgb * layer_tint.a, place.w);
    cone = beam;
    vec2 at = place.xy + offset * place.z;
    gl_Position = vec4(at.x * view[0] + at.y * view[1] + view[2], 0.0, 1.0);
}
