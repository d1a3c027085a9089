#version 410 core
in Surface {
    vec4 color;
    vec3 normal;
    vec3 edge;
    float height;
    float role;
} surface;

uniform vec3 paper;
uniform vec3 ink;
uniform float is_cut;
uniform float fade;  // How far what lies under the storey goes towards the paper.
uniform float pixel_ratio;
out vec4 fragment;

const float PROP = 0.0;
const float TERRAIN = 2.0;
const vec3 TO_LIGHT = vec3(-0.5, -0.5, 0.707);

void main() {
    vec3 normal = normalize(surface.normal);
    bool is_inside = is_cut > 0.5 && normal.z < 0.0;
    float light = dot(normal.z < 0.0 ? -normal : normal, TO_LIGHT);
    vec3 color = mix(surface.color.rgb, vec3(1.0), 0.14) * (0.55 + 0.64 * light);
    if (is_inside) color = surface.role < PROP + 0.5 ? surface.color.rgb * 0.8 : mix(ink, surface.color.rgb, 0.16);

    vec3 pixels_from_edge = surface.edge / max(fwidth(surface.edge), 1e-6);
    float inside = clamp(min(pixels_from_edge.x, min(pixels_from_edge.y, pixels_from_edge.z)) / pixel_ratio, 0.0, 1.0);
    color *= mix(surface.role < PROP + 0.5 ? 0.55 : 0.78, 1.0, inside);
    float faded = abs(surface.role - TERRAIN) < 0.5 ? 0.0 : fade * smoothstep(60.0, 260.0, -surface.height);
    fragment = vec4(mix(color, paper, faded), 1.0);
}
