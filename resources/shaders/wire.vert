#version 410 core
layout(location = 0) in vec3 start;
layout(location = 1) in vec3 end;
layout(location = 2) in vec2 corner;  // x: 0 at the start, 1 at the end; y: which side
layout(location = 3) in mat3x4 rows;
layout(location = 6) in vec4 color;
layout(location = 7) in vec4 style;  // width, dash, gap, and 1 for a diamond

uniform mat4 clip_from_offset;
uniform vec2 viewport;
uniform float pixel_ratio;
uniform float depth_pull;  // Below 1, it lifts a wire off the surface that it lies on.
uniform float nearest;

out vec2 v_pixels;
flat out vec4 v_color;
flat out vec4 v_style;
flat out float v_is_a_diamond;

void main() {
    vec4 a = clip_from_offset * vec4(vec4(start, 1.0) * rows * depth_pull, 1.0);
    vec4 b = clip_from_offset * vec4(vec4(end, 1.0) * rows * depth_pull, 1.0);
    bool behind = max(a.w, b.w) < nearest;
    if (a.w < nearest) a = mix(a, b, (nearest - a.w) / (b.w - a.w));
    if (b.w < nearest) b = mix(b, a, (nearest - b.w) / (a.w - b.w));

    vec2 from = a.xy / a.w * viewport * 0.5;
    vec2 to = b.xy / b.w * viewport * 0.5;
    float span = distance(from, to);
    vec2 onward = span > 1e-3 ? (to - from) / span : vec2(1.0, 0.0);
    float margin = style.x * pixel_ratio * 0.5 + 1.0;

    v_pixels = vec2(mix(-margin, span + margin, corner.x), corner.y * margin);
    v_color = color;
    v_is_a_diamond = style.w;
    v_style = vec4(style.xyz * pixel_ratio, span);
    vec2 pixel = from + onward * v_pixels.x + vec2(-onward.y, onward.x) * v_pixels.y;
    float depth = mix(a.z / a.w, b.z / b.w, corner.x);
    gl_Position = behind ? vec4(0.0, 0.0, 2.0, 1.0) : vec4(pixel / viewport * 2.0, depth, 1.0);
}
