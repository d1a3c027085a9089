#version 410 core
in vec2 v_pixels;
flat in vec4 v_color;
flat in vec4 v_style;  // width, dash, gap, length
flat in float v_is_a_diamond;

uniform float opacity;
out vec4 fragment;

void main() {
    float beyond = max(max(-v_pixels.x, v_pixels.x - v_style.w), 0.0);
    if (v_style.y > 0.0) {
        float period = v_style.y + v_style.z;
        float from_dash_middle = abs(mod(v_pixels.x + v_style.z * 0.5, period) - period * 0.5);
        beyond = max(beyond, from_dash_middle - v_style.y * 0.5);
    }
    float from_the_line = v_is_a_diamond > 0.5 ? beyond + abs(v_pixels.y) : length(vec2(beyond, v_pixels.y));
    float coverage = clamp(v_style.x * 0.5 + 0.5 - from_the_line, 0.0, 1.0);
    fragment = vec4(v_color.rgb, v_color.a * coverage * opacity);
}
