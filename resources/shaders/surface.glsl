// What the vertex shaders of the solids and of the plan share: an instance's inputs, its normal and its colour.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 edges_and_slot;  // xyz: each falls to 0 on one creased edge; w: the material's slot, from 1
layout(location = 3) in mat3x4 rows;
layout(location = 6) in vec4 color;
layout(location = 7) in vec4 style;  // x: hatched, y: drawn without edges, z: its first material, from 1, w: its role

uniform sampler2D material_colors;
uniform float shows_materials;

const float BUILDING = 1.0;
const float TERRAIN = 2.0;

vec3 world_normal() {
    // Cofactors carry a normal through any stretch, even one that is flat. A mirror turns them inward.
    mat3 axes = transpose(mat3(rows));
    vec3 turned = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * normal;
    return turned / max(length(turned), 1e-20) * (determinant(axes) < 0.0 ? -1.0 : 1.0);
}

vec4 surface_color(vec3 facing) {
    if (shows_materials > 0.5 && style.z > 0.5) {
        int index = int(style.z + edges_and_slot.w + 0.5) - 2;
        vec4 of_material = texelFetch(material_colors, ivec2(index & 1023, index >> 10), 0);
        if (of_material.a > 0.5) return of_material;
    }
    // One mesh is often a whole room, so its floor is told from its walls by where each face looks.
    if (style.w == BUILDING) return vec4(color.rgb * mix(vec3(1.0), vec3(0.76, 0.68, 0.6), smoothstep(0.6, 0.8, facing.z)), 1.0);
    if (style.w == TERRAIN) return vec4(mix(vec3(0.55, 0.51, 0.46), color.rgb, smoothstep(0.72, 0.95, facing.z)), 1.0);
    return color;
}
