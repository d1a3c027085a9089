#version 410 core
uniform sampler2D picture;
uniform vec2 viewport;
uniform vec4 color;
uniform float width;
uniform float rim_width;
out vec4 fragment;

float covered_at(float radius) {
    float total = 0.0;
    for (int i = 0; i < 8; i++) {
        float angle = float(i) * 0.785398;
        total += texture(picture, (gl_FragCoord.xy + radius * vec2(cos(angle), sin(angle))) / viewport).r;
    }
    return total;
}

void main() {
    float inside = texture(picture, gl_FragCoord.xy / viewport).r;
    float line = min(0.6 * (covered_at(width) + covered_at(width * 0.5)), 1.0);
    // A dark rim keeps a white outline visible on a white wall.
    float rim = 0.55 * min(0.6 * covered_at(width + rim_width), 1.0);
    fragment = mix(mix(vec4(0.0, 0.0, 0.0, rim), color, line), vec4(color.rgb, 0.07), inside);
}
