// Expands the spans of ext/render/rasteriser.pxd, each a rectangle of whole pixels.

uniform vec2 pixels;  // of the target
uniform vec4 layer_tint;

in vec4 run;    // x, y, length and height
in vec2 cover;  // of the first pixel, and its step
in vec4 ramp;   // the same for the place in the gradient
in vec2 rise;   // its step from row to row
in vec4 first;
in vec4 last;

out vec3 at;  // the place in the gradient, and the coverage
flat out vec4 start;
flat out vec4 end;

vec4 premultiplied(vec4 color) {
    return vec4(color.rgb * color.a, color.a);
}

void main() {
    vec2 corner = vec2(float(gl_VertexID & 1), float(gl_VertexID >> 1)) * run.zw;
    at = vec3(ramp.xy, cover.x) + vec3(ramp.zw, cover.y) * (corner.x - 0.5);
    at.xy += rise * (corner.y - 0.5);
    start = premultiplied(first * layer_tint);
    end = premultiplied(last * layer_tint);
    gl_Position = vec4((run.xy + corner) / pixels * 2.0 - 1.0, 0.0, 1.0);
}
