#version 410 core
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 edge_nearness;
layout(location = 3) in mat3x4 rows;
layout(location = 6) in vec4 color;
layout(location = 7) in vec4 style;  // x: hatched, y: drawn without edges

uniform mat4 clip_from_offset;

out vec3 v_offset;
out vec3 v_normal;
out vec3 v_edge;
flat out vec4 v_color;
flat out float v_hatched;

void main() {
    v_offset = vec4(position, 1.0) * rows;
    // Cofactors carry a normal through any stretch, even one that is flat.
    mat3 axes = transpose(mat3(rows));
    v_normal = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * normal;
    v_normal /= max(length(v_normal), 1e-20);
    v_edge = max(edge_nearness, style.y);
    v_color = color;
    v_hatched = style.x;
    gl_Position = clip_from_offset * vec4(v_offset, 1.0);
}
