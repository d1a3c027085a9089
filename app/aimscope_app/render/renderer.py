"""The one renderer: FrameParams in, pixels out, with one draw call for each model."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby, islice, product

import numpy as np
from OpenGL import GL

from aimscope.game.explain.overlay import marks
from aimscope.game.explain.overlay.build import build_overlay
from aimscope.game.explain.overlay.marks import Outline, Overlay, Sphere
from aimscope.geometry.transforms import ZERO, Floats, Ints, between
from aimscope_app.render import guides, instances
from aimscope_app.render.atmosphere import HORIZON, Atmosphere
from aimscope_app.render.camera import NEAR_CM
from aimscope_app.render.diamonds import diamonds
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.gpu import Buffers, Framebuffer, MaterialTexture, Program, make_texture
from aimscope_app.render.hud import Hud, lay_out_hud
from aimscope_app.render.instances import Batch
from aimscope_app.render.map_layer import MapLayer
from aimscope_app.render.models import Model
from aimscope_app.render.plan import PlanParams, PlanRenderer
from aimscope_app.render.render_scene import RenderScene
from aimscope_app.render.shadows import TO_LIGHT, ShadowMap
from aimscope_app.render.text import TextSprite, sprite_image

BACKGROUND = (0.105, 0.118, 0.145, 1.0)
_SAMPLES = 4
_DRAFT_SCALE = 0.6
_SMALLEST_DRAFT_SCALE = 0.4
_OUTLINE_WIDTH = 2.0
_COVERED_OUTLINE_WIDTH = 5.0
_WIRE_DEPTH_PULL = 0.994
"""A wire is drawn at this share of its distance, so that the surface which it lies on does not hide it."""
_MOST_KEPT_SPRITES = 256
_SOFTWARE_DRIVERS = (b"llvmpipe", b"softpipe", b"swiftshader", b"software", b"basic render")
_MOST_OUTLINED_WHOLE = 64
_MOST_OUTLINES = 50
_SPHERES_IN_THE_SHADER = 2
_CUT_OPACITY_FROM_OUTSIDE = 0.6
"""The observer sees the sphere itself, which the lines where it cuts the walls must not outshine."""
_BOX_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


def _switch(capability: int, on: bool) -> None:
    if on:
        GL.glEnable(capability)
    else:
        GL.glDisable(capability)


def _set_state(*, depth_test: bool, opaque: bool) -> None:
    _switch(GL.GL_DEPTH_TEST, depth_test)
    _switch(GL.GL_BLEND, not opaque)
    GL.glDisable(GL.GL_CULL_FACE)
    GL.glDepthMask(opaque)


def _reset_state() -> None:
    """Sets the OpenGL state that all passes rely on, which Qt may have changed since the last frame."""
    GL.glActiveTexture(GL.GL_TEXTURE0)
    GL.glDisable(GL.GL_SCISSOR_TEST)
    GL.glFrontFace(GL.GL_CW)  # The space is left-handed.
    GL.glDepthFunc(GL.GL_LEQUAL)
    GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)


def _overlay_of(frame: FrameParams) -> Overlay:
    """Returns the decision's marks together with those on the floor, the selection's outlines and all labels."""
    world = frame.render_scene.world
    observer = frame.camera.pose if frame.observer else None
    overlay = build_overlay(frame.state, world, frame.layers, observer)
    if floor := frame.on_the_floor:
        overlay.lines += floor.lines
        overlay.rings += floor.rings
        overlay.labels += floor.labels
        overlay.outlines += floor.outlines
        overlay.legend += floor.legend
    overlay.labels += overlay.late_labels
    if frame.on_top:
        overlay.labels[:0] = frame.on_top.labels
    by_actor = groupby(frame.selection, lambda slot: world.primitive_ref(slot).actor)
    overlay.outlines[:0] = [Outline(tuple(slots), marks.SELECTION) for _, slots in islice(by_actor, _MOST_OUTLINES)]
    return overlay


def _screen_box(frame: FrameParams, items: Ints, margin: float) -> tuple[int, int, int, int] | None:
    """Returns the left, top, width and height around some draw items, or None if they are out of view."""
    render_scene = frame.render_scene
    camera = frame.camera
    if not camera.sees(render_scene.center[items], render_scene.radius[items]).any():
        return None
    offsets = _BOX_CORNERS @ render_scene.half_axes(items).transpose(0, 2, 1)
    corners: Floats = render_scene.center[items, np.newaxis] + offsets
    pixels = camera.project(corners.reshape(-1, 3))
    size = (camera.width, camera.height)
    if np.isnan(pixels).any():
        return (0, 0, *size)
    left, top = np.clip(pixels.min(axis=0) - margin, 0, size).astype(int).tolist()
    right, bottom = np.clip(pixels.max(axis=0) + margin, 0, size).astype(int).tolist()
    return (left, top, right - left, bottom - top)


class Renderer:
    """The shaders and buffers that draw frames. Make it, and use it, with one OpenGL 4.1 core context current."""

    def __init__(self) -> None:
        self.in_software = any(name in GL.glGetString(GL.GL_RENDERER).lower() for name in _SOFTWARE_DRIVERS)
        self._solids: dict[tuple[bool, int], Program] = {}
        self._flat = Program("solid", "flat")
        self._wire = Program("wire", "wire")
        self._sprite = Program("rectangle", "sprite")
        self._outline = Program("rectangle", "outline")
        self._buffers = Buffers()
        self._shadows = ShadowMap()
        self._atmosphere = Atmosphere(self._buffers)
        self._materials = MaterialTexture()
        self._samples = min(_SAMPLES, int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES)))
        self._surface = Framebuffer(self._samples)
        self._plan: PlanRenderer | None = None
        self._draft_surface = Framebuffer()
        self._mask = Framebuffer()
        self._sprite_textures: dict[TextSprite, int] = {}
        self._render_scene: RenderScene | None = None
        self.hud = Hud()
        """That of the last frame."""

    @cached_property
    def _map(self) -> MapLayer:
        return MapLayer()

    def release(self) -> None:
        """Deletes everything that it holds on the GPU. Its context must be current."""
        for program in (*self._solids.values(), self._flat, self._wire, self._sprite, self._outline):
            program.release()
        for surface in (self._surface, self._draft_surface, self._mask):
            surface.release()
        for holder in (self._shadows, self._atmosphere, self._materials, self._map):
            holder.release()
        if self._plan:
            self._plan.release()
        self._buffers.clear()
        GL.glDeleteTextures([0, *self._sprite_textures.values()])

    def _turn_to(self, render_scene: RenderScene) -> None:
        """Frees the models of the scene that was drawn last, if this is another."""
        if render_scene is not self._render_scene:
            self._render_scene = render_scene
            self._buffers.clear()

    def draw_plan(self, plan: PlanParams) -> bytes:
        """Draws a plan on a surface of its own, and returns its pixels as RGBA bytes with the top row first."""
        self._plan = self._plan or PlanRenderer(self._buffers, self._samples)
        self._turn_to(plan.render_scene)
        plan.render_scene.follow_world()
        _reset_state()
        self._materials.bind(plan.render_scene.materials)
        return self._plan.draw(plan)

    def draw(self, frame: FrameParams, framebuffer: int, *, draft: bool = False) -> None:
        """Draws a whole frame into the OpenGL framebuffer of the given name.

        A `draft` has fewer pixels and no antialiasing, which are most of a frame's cost in software.
        """
        self._turn_to(frame.render_scene)
        overlay = _overlay_of(frame)
        solid, ghosted = frame.solid_and_ghosted()
        size = (frame.camera.width, frame.camera.height)
        scale = max(_DRAFT_SCALE / frame.pixel_ratio, _SMALLEST_DRAFT_SCALE) if draft else 1.0
        drawn_size = (math.ceil(size[0] * scale), math.ceil(size[1] * scale))

        _reset_state()
        self._draw_solids(frame, solid, overlay.spheres, drawn_size, draft)
        GL.glFlush()  # The driver fills them in while the rest is worked out.
        self.hud = lay_out_hud(frame, overlay)
        self._draw_guides(frame, overlay, solid, ghosted)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
        filtering = GL.GL_LINEAR if draft else GL.GL_NEAREST
        GL.glBlitFramebuffer(0, 0, *drawn_size, 0, 0, *size, GL.GL_COLOR_BUFFER_BIT, filtering)

        # The rest is at full size, also in a draft.
        GL.glViewport(0, 0, *size)
        if frame.focus_map:
            _set_state(depth_test=False, opaque=False)
            self._map.draw(frame.focus_map, size, frame.pixel_ratio, self._buffers)
        self._draw_outlines(frame, overlay.outlines, framebuffer)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        _set_state(depth_test=False, opaque=False)
        self._draw_wires(frame, [instances.balls(overlay.balls)])
        if top := frame.on_top:
            self._draw_wires(frame, [instances.lines(top.lines), instances.balls(top.balls)])
        self._draw_hud(frame, self.hud)

    def _solid_program(self, draft: bool, spheres: int) -> Program:
        """Returns the program for solids that some spheres cut. In software, a branch costs as much if not taken."""
        if (draft, spheres) not in self._solids:
            self._solids[draft, spheres] = Program("solid", "solid", [f"SPHERES {spheres}", f"DRAFT {draft:d}"])
        return self._solids[draft, spheres]

    def _draw_solids(
        self, frame: FrameParams, items: Ints, spheres: list[Sphere], size: tuple[int, int], draft: bool
    ) -> None:
        """Binds and clears the renderer's own surface, and draws the sky, the items and the pawn on it."""
        render_scene = frame.render_scene
        camera = frame.camera
        is_glassy = render_scene.color[items, 3] < 1
        opaque = instances.solid_items(render_scene, items[~is_glassy], camera)
        glassy = instances.solid_items(render_scene, items[is_glassy], camera)
        if frame.observer:
            pawn_camera, capsule = guides.pawn_figure(frame)
            opaque += pawn_camera
            glassy.append(capsule)

        _set_state(depth_test=True, opaque=True)
        self._materials.bind(render_scene.materials)
        shadow_from_offset = self._shadows.update(frame, self._flat, self._buffers, draft=draft)
        surface = self._draft_surface if draft else self._surface
        surface.bind(*size)
        GL.glClearColor(*BACKGROUND)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._shadows.texture)
        spheres = spheres[:_SPHERES_IN_THE_SHADER]
        program = self._solid_program(draft, len(spheres))
        program.use(
            clip_from_offset=camera.clip_from_offset(),
            shadow_from_offset=shadow_from_offset,
            to_light=TO_LIGHT,
            horizon=HORIZON,
            shows_materials=frame.layers.materials,
            cut_opacity=_CUT_OPACITY_FROM_OUTSIDE if frame.observer else 1.0,
            pixel_ratio=frame.pixel_ratio,
        )
        for index, sphere in enumerate(spheres):
            offset_and_radius = (*between(camera.pose.location, sphere.center), sphere.radius_cm)
            program.use(**{f"spheres[{index}]": offset_and_radius, f"sphere_colors[{index}]": sphere.color})
        self._draw_lit(program, opaque, frame)
        _set_state(depth_test=True, opaque=True)
        self._atmosphere.draw_sky(camera)  # After the opaque solids, so that only the pixels that they leave cost time.
        _set_state(depth_test=True, opaque=False)
        self._draw_lit(program, glassy, frame)

    def _draw_lit(self, program: Program, batches: list[Batch], frame: FrameParams) -> None:
        for batch in batches:
            regular = isinstance(batch.source, Model) and batch.source.regular
            _switch(GL.GL_CULL_FACE, regular)
            program.use(two_sided=not regular)
            self._buffers.draw(batch, frame.camera.pose.location)

    def _draw_guides(self, frame: FrameParams, overlay: Overlay, solid: Ints, ghosted: Ints) -> None:
        """Draws the marks that lie among the solids. Rays, rings and near collision also show faintly through them."""
        plain, showing_through = guides.collision_and_bounds(frame)
        plain.append(guides.floor_grid(frame))
        plain += instances.wire_items(frame.render_scene, ghosted, guides.GHOST_STROKE, frame.camera)
        rings = instances.rings(overlay.rings)
        rays = instances.lines(overlay.lines)
        _set_state(depth_test=False, opaque=False)
        silhouettes = []
        for sphere in overlay.spheres:
            self._atmosphere.draw_glow(sphere, frame.camera)
            silhouettes.append(sphere.silhouette_from(frame.camera.pose.location))
        self._draw_wires(frame, [instances.rings([ring for ring in silhouettes if ring])])
        self._draw_wires(frame, [*showing_through, rings], opacity=0.3)
        self._draw_wires(frame, [rays], opacity=0.5)
        _set_state(depth_test=True, opaque=False)
        self._draw_wires(frame, [*plain, *showing_through, rings, instances.rims_of(rays), rays])
        if not (frame.focus_map or frame.is_bare):
            self._draw_wires(frame, diamonds(frame, solid))

    def _draw_wires(self, frame: FrameParams, batches: Iterable[Batch], opacity: float = 1.0) -> None:
        """Draws batches of lines, rings or balls in the world, with the depth test and blending as they are set."""
        camera = frame.camera
        batches = [batch for batch in batches if len(batch.instances)]
        if not batches:
            return
        self._wire.use(
            clip_from_offset=camera.clip_from_offset(),
            viewport=(camera.width, camera.height),
            pixel_ratio=frame.pixel_ratio,
            depth_pull=_WIRE_DEPTH_PULL,
            nearest=NEAR_CM * 1.01,
            opacity=opacity,
        )
        for batch in batches:
            self._buffers.draw(batch, camera.pose.location)

    def _draw_outlines(self, frame: FrameParams, outlines: list[Outline], framebuffer: int) -> None:
        for index, outline in enumerate(outlines):
            # Where a later outline shares a primitive, this one is wider, so that both show.
            covered = any(set(outline.primitives) & set(later.primitives) for later in outlines[index + 1 :])
            self._draw_outline(frame, outline, _COVERED_OUTLINE_WIDTH if covered else _OUTLINE_WIDTH, framebuffer)

    def _draw_outline(self, frame: FrameParams, outline: Outline, width: float, framebuffer: int) -> None:
        """Draws an edge around some primitives, or their collision as wire if they have no visual shape.

        Only their own actor hides it: a closed drawer shows its front, and a target behind a wall still shows.
        """
        render_scene = frame.render_scene
        camera = frame.camera
        actor = render_scene.world.primitive_ref(outline.primitives[0]).actor
        items = render_scene.items_of(render_scene.world.primitive_slots(actor))
        is_outlined = (render_scene.primitive[items, np.newaxis] == outline.primitives).any(axis=1)
        if not is_outlined.any():
            stroke = marks.Stroke(outline.color, width)
            wires = guides.collision_wires(render_scene, np.array(outline.primitives), stroke, camera.pose.location)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
            _set_state(depth_test=False, opaque=False)
            self._draw_wires(frame, wires)
            return
        if len(items) > _MOST_OUTLINED_WHOLE:
            in_view = frame.are_in_view(items)
            items = items[in_view]
            is_outlined = is_outlined[in_view]
        width_with_rim = width * frame.pixel_ratio + 2 * frame.pixel_ratio
        box = _screen_box(frame, items[is_outlined], width_with_rim + 1)
        if box is None:
            return
        self._draw_mask(frame, items, is_outlined, box, math.ceil(width_with_rim) + 2)

        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        _set_state(depth_test=False, opaque=False)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._mask.texture)
        self._outline.use(
            rectangle=box,
            viewport=(camera.width, camera.height),
            color=outline.color,
            width=width * frame.pixel_ratio,
            rim_width=1.3 * frame.pixel_ratio,
        )
        self._buffers.draw_strip()

    def _draw_mask(
        self, frame: FrameParams, items: Ints, is_outlined: np.ndarray, box: tuple[int, int, int, int], margin: int
    ) -> None:
        """Draws the outlined items as 1 and the others as 0 into the mask.

        It draws only within `margin` of `box`, which is as far as the outline's samples reach.
        """
        camera = frame.camera
        left, top, width, height = box
        self._mask.bind(camera.width, camera.height)
        _set_state(depth_test=True, opaque=True)
        GL.glScissor(left - margin, camera.height - top - height - margin, width + 2 * margin, height + 2 * margin)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        for chosen, value in ((items[~is_outlined], 0.0), (items[is_outlined], 1.0)):
            self._flat.use(clip_from_offset=camera.clip_from_offset(), value=value)
            for batch in instances.solid_items(frame.render_scene, chosen, camera):
                self._buffers.draw(batch, camera.pose.location)
        GL.glDisable(GL.GL_SCISSOR_TEST)

    def _draw_hud(self, frame: FrameParams, hud: Hud) -> None:
        """Draws the HUD's lines and then its texts, which are placed in pixels. It changes the blend function."""
        width, height = frame.camera.width, frame.camera.height
        clip_from_pixel = np.array([[2 / width, 0, 0, -1], [0, -2 / height, 0, 1], [0, 0, 0, 0], [0, 0, 0, 1]])
        self._wire.use(
            clip_from_offset=clip_from_pixel,
            viewport=(width, height),
            pixel_ratio=frame.pixel_ratio,
            depth_pull=1.0,
            nearest=0.0,
            opacity=1.0,
        )
        self._buffers.draw(instances.lines(hud.lines), ZERO)

        if len(self._sprite_textures) > _MOST_KEPT_SPRITES:
            GL.glDeleteTextures(list(self._sprite_textures.values()))
            self._sprite_textures.clear()
        GL.glBlendFuncSeparate(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        self._sprite.use(viewport=(width, height))
        for tag, box in hud.tags:
            GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture_of(tag))
            self._sprite.use(rectangle=box)
            self._buffers.draw_strip()

    def _texture_of(self, tag: TextSprite) -> int:
        if tag not in self._sprite_textures:
            image = sprite_image(tag)
            pixels = bytes(image.constBits())
            self._sprite_textures[tag] = make_texture(image.width(), image.height(), GL.GL_RGBA8, GL.GL_RGBA, pixels)
        return self._sprite_textures[tag]
