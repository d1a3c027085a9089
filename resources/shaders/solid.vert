#version 410 core
#include "surface.glsl"

uniform mat4 clip_from_offset;

out vec3 v_offset;
out vec3 v_normal;
out vec3 v_edge;
out vec4 v_color;
flat out float v_hatched;

void main() {
    v_offset = vec4(position, 1.0) * rows;
    v_normal = world_normal();
    v_edge = max(edges_and_slot.xyz, style.y);
    v_color = surface_color(v_normal);
    v_hatched = style.x;
    gl_Position = clip_from_offset * vec4(v_offset, 1.0);
}
