uniform sampler2D rays;  // a row for each light: how far it gets in each direction, in radii

in vec2 offset;
flat in vec4 light_color;
flat in vec3 cone;

out vec4 color;

const float PI = 3.14159265;

void main() {
    float far = length(offset), fall = max(1.0 - far * far, 0.0), light = fall * fall;
    vec2 unit = far > 1e-6 ? offset / far : cone.xy;
    if (cone.z < PI - 1e-3) {
        light *= 1.0 - smoothstep(0.7 * cone.z, cone.z, acos(clamp(dot(unit, cone.xy), -1.0, 1.0)));
    }
    if (light_color.w >= 0.0) {
        // A tent over the nearest rays, which softens a shadow's edge.
        int count = textureSize(rays, 0).x;
        float ray = (atan(unit.y, unit.x) / (2.0 * PI) + 0.5) * float(count) - 0.5, lit = 0.0;
        for (int i = -1; i <= 2; i++) {
            float near = floor(ray) + float(i);
            float reach = texelFetch(rays, ivec2(int(near) & (count - 1), int(light_color.w)), 0).r;
            lit += step(far, reach) * (2.0 - abs(near - ray));
        }
        light *= lit / 4.0;
    }
    color = vec4(light_color.rgb * light, 0.0);
}
