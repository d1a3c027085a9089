#version 410 core
#include "surface.glsl"

// From an offset to clip space. The near plane is the cut, so the driver takes away what is above it.
uniform vec3 scale;
uniform float depth_at_the_floor;
uniform float is_cut;

out Surface {
    vec4 color;
    vec3 normal;
    vec3 edge;
    float height;
    float role;
} surface;

void main() {
    vec3 offset = vec4(position, 1.0) * rows;
    surface.normal = world_normal();
    surface.color = surface_color(surface.normal);
    surface.edge = max(edges_and_slot.xyz, style.y);
    surface.height = offset.z;
    surface.role = style.w;
    // The underside of a wall is its inside, seen through the cut. It must win over the floor that it stands on.
    offset.z += is_cut * 0.5 * step(surface.normal.z, -0.5);
    gl_Position = vec4(offset * scale + vec3(0.0, 0.0, depth_at_the_floor), 1.0);
}
