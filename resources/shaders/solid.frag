#version 410 core
in vec3 v_offset;
in vec3 v_normal;
in vec3 v_edge;
in vec4 v_color;
flat in float v_hatched;

uniform vec3 to_light;
uniform vec3 horizon;
uniform float cut_opacity;  // Of the line where a sphere cuts a surface.
uniform mat4 shadow_from_offset;
uniform sampler2DShadow shadow_map;
uniform float pixel_ratio;
uniform float two_sided;
uniform vec4 spheres[2];  // Each is its centre and its radius, which is 0 for none.
uniform vec4 sphere_colors[2];

out vec4 fragment;

float sunlight(vec3 normal) {
    vec3 spot = (shadow_from_offset * vec4(v_offset + normal * 1.5, 1.0)).xyz * 0.5 + 0.5;
#if DRAFT
    return texture(shadow_map, spot);
#else
    return 0.25 * (textureOffset(shadow_map, spot, ivec2(1, 0)) + textureOffset(shadow_map, spot, ivec2(-1, 0))
                 + textureOffset(shadow_map, spot, ivec2(0, 1)) + textureOffset(shadow_map, spot, ivec2(0, -1)));
#endif
}

vec3 with_sphere(vec3 color, vec4 sphere, vec3 tint) {
    float beyond = distance(v_offset, sphere.xyz) - sphere.w;
    float pixels = abs(beyond) / max(fwidth(beyond), 1e-4) / pixel_ratio;
    float inside = step(beyond, 0.0) * 0.2 * smoothstep(-0.05 * sphere.w, 0.0, beyond);
    // Fainter on a face that is seen edge-on, where drivers would disagree on the pixels of a sliver.
    float facing = abs(dot(normalize(v_normal), normalize(v_offset)));
    float strength = mix(0.3, 0.85, smoothstep(0.2, 0.6, facing)) * smoothstep(0.05, 0.15, facing);
    return mix(color, tint * 0.9, cut_opacity * max(inside, strength * clamp(1.5 - pixels, 0.0, 1.0)));
}

void main() {
    vec3 normal = normalize(v_normal);
    float facing = -dot(normal, normalize(v_offset));
    if (two_sided > 0.5 && facing < 0.0) normal = -normal;

    vec3 ambient = mix(vec3(0.66, 0.645, 0.62), vec3(0.67, 0.68, 0.71), normal.z * 0.5 + 0.5);
    // A light from the side that casts no shadow tells the four walls of a room apart.
    float fill = dot(normal.xy, vec2(-0.025, 0.07));
    float sun = max(dot(normal, to_light), 0.0) * sunlight(normal);
    vec3 lit = v_color.rgb * (ambient + fill + vec3(0.31, 0.29, 0.25) * sun + 0.17 * abs(facing));
    float haze = length(v_offset);
    lit = mix(lit, horizon, haze / (haze + 70000.0));

    vec3 pixels_from_edge = v_edge / max(fwidth(v_edge), 1e-6);
    float inside = clamp(min(pixels_from_edge.x, min(pixels_from_edge.y, pixels_from_edge.z)) / pixel_ratio, 0.0, 1.0);
    float stripe = step(0.5, fract((gl_FragCoord.x + gl_FragCoord.y) / (12.0 * pixel_ratio)));
    // Glass shows its edges, so that a pane is not taken for an opening.
    float opacity = mix(max(v_color.a, 0.55), v_color.a, inside);
    fragment = vec4(lit * mix(0.72, 1.0, inside) * (1.0 - 0.45 * v_hatched * stripe), opacity);
    for (int i = 0; i < SPHERES; i++) {
        if (spheres[i].w > 0.0) fragment.rgb = with_sphere(fragment.rgb, spheres[i], sphere_colors[i].rgb);
    }
}
