#version 410 core
in vec2 v_share;
uniform sampler2D picture;  // A cell's colour, and its code: see FocusMap.texels.
uniform vec2 viewport;
uniform float pixel_ratio;
out vec4 fragment;

vec4 cell_at(vec2 pixels) {
    ivec2 size = textureSize(picture, 0);
    return texelFetch(picture, clamp(ivec2((v_share + pixels / viewport) * vec2(size)), ivec2(0), size - 1), 0);
}

int code_of(vec4 cell) {
    return int(cell.a * 255.0 + 0.5);
}

void main() {
    vec4 cell = cell_at(vec2(0.0));
    int pattern = (code_of(cell) & 7) - 1;
    bool recedes = (code_of(cell) & 8) != 0;
    vec2 at = gl_FragCoord.xy / pixel_ratio;
    float rising = step(fract((at.x - at.y) / 8.0), 0.45);
    float crossed = max(step(fract((at.x - at.y) / 9.0), 0.2), step(fract((at.x + at.y) / 9.0), 0.2));
    float dotted = clamp((1.9 - length(mod(at, 7.0) - 3.5)) * pixel_ratio, 0.0, 1.0);
    float opacity = pattern == 2 ? 0.62 : pattern == 1 ? mix(0.1, 0.75, rising)
                  : pattern == 0 ? mix(0.1, 0.75, dotted) : pattern == 3 ? 0.8 * crossed : 0.0;

    bool on_the_mark = false;
    for (int i = 0; i < 4; i++) {
        vec2 way = vec2(i == 0, i == 1) - vec2(i == 2, i == 3);
        vec4 other = cell_at(way * pixel_ratio);
        if (pattern >= 0 && (other.rgb != cell.rgb || (code_of(other) & 7) != pattern + 1)) opacity = 0.95;
        on_the_mark = on_the_mark || (code_of(cell_at(way * 2.0 * pixel_ratio)) & 16) != 0;
    }
    // The scene is dimmed under it, or an orange target would be lost on a wooden floor.
    float cover = 1.0 - (1.0 - opacity) * (pattern < 0 || recedes ? 0.42 : 0.66);
    fragment = recedes && on_the_mark ? vec4(1.0) : vec4(cell.rgb * opacity * (recedes ? 0.4 : 1.0) / cover, cover);
}
