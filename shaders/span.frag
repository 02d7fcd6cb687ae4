in vec3 at;
flat in vec4 start;
flat in vec4 end;

out vec4 color;

void main() {
    color = mix(start, end, min(length(at.xy), 1.0)) * clamp(at.z, 0.0, 1.0);
}
