"""The one renderer: FrameParams in, pixels out, with one draw call for each model."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby, islice, product

import numpy as np
from OpenGL import GL

from aimscope.geometry.transforms import ZERO, Floats, Ints, between
from aimscope.overlay import marks
from aimscope.overlay.build import build_overlay
from aimscope.overlay.marks import Outline, Overlay, Sphere
from aimscope_app.render import guides, instances
from aimscope_app.render.camera import NEAR_CM
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.gpu import Buffers, Framebuffer, Program, make_texture
from aimscope_app.render.hud import Hud, lay_out_hud
from aimscope_app.render.instances import Batch
from aimscope_app.render.map_layer import MapLayer
from aimscope_app.render.models import Model
from aimscope_app.render.render_scene import RenderScene
from aimscope_app.render.shadows import TO_LIGHT, ShadowMap
from aimscope_app.render.text import TextSprite, sprite_image

BACKGROUND = (0.105, 0.118, 0.145, 1.0)
_SAMPLES = 4
_DRAFT_SCALE = 0.6
_SMALLEST_DRAFT_SCALE = 0.4
_OUTLINE_WIDTH = 2.0
_MOST_KEPT_SPRITES = 256
_SOFTWARE_DRIVERS = (b"llvmpipe", b"softpipe", b"swiftshader", b"software", b"basic render")
_MOST_OUTLINED_WHOLE = 64
_MOST_OUTLINES = 50
_NO_SPHERE = Sphere(ZERO, 0.0, marks.WHITE)
_BOX_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


def _switch(capability: int, on: bool) -> None:
    (GL.glEnable if on else GL.glDisable)(capability)


class Renderer:
    """Make it, and use it, with one OpenGL 4.1 core context current."""

    def __init__(self) -> None:
        self.in_software = any(name in GL.glGetString(GL.GL_RENDERER).lower() for name in _SOFTWARE_DRIVERS)
        self._solids = {False: Program("solid", "solid"), True: Program("solid", "solid", "DRAFT")}
        self._flat = Program("solid", "flat")
        self._wire = Program("wire", "wire")
        self._sprite = Program("rectangle", "sprite")
        self._outline = Program("rectangle", "outline")
        self._buffers = Buffers()
        self._shadows = ShadowMap()
        self._surfaces = {
            False: Framebuffer(min(_SAMPLES, int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES)))),
            True: Framebuffer(),
        }
        self._mask = Framebuffer()
        self._sprite_textures: dict[TextSprite, int] = {}
        self._render_scene: RenderScene | None = None

    @cached_property
    def _map(self) -> MapLayer:
        return MapLayer()

    def release(self) -> None:
        for program in (*self._solids.values(), self._flat, self._wire, self._sprite, self._outline):
            program.release()
        for surface in (*self._surfaces.values(), self._mask):
            surface.release()
        self._shadows.release()
        self._map.release()
        self._buffers.clear()
        GL.glDeleteTextures([0, *self._sprite_textures.values()])

    def draw(self, frame: FrameParams, framebuffer: int, *, draft: bool = False) -> None:
        """A `draft` has fewer pixels and no antialiasing, which are most of a frame's cost in software."""
        if frame.render_scene is not self._render_scene:
            self._render_scene = frame.render_scene
            self._buffers.clear()
        size = (frame.camera.width, frame.camera.height)
        observer = frame.camera.pose if frame.observer else None
        overlay = build_overlay(frame.state, frame.render_scene.world, frame.layers, observer, frame.look)
        if floor := frame.on_the_floor:
            overlay.lines += floor.lines
            overlay.rings += floor.rings
            overlay.labels += floor.labels
        overlay.labels += overlay.late_labels
        selected = groupby(frame.selection, lambda row: frame.render_scene.world.part(row).actor)
        overlay.outlines[:0] = [Outline(tuple(rows), marks.SELECTION) for _, rows in islice(selected, _MOST_OUTLINES)]

        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glDisable(GL.GL_SCISSOR_TEST)
        GL.glFrontFace(GL.GL_CW)  # The space is left-handed.
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        scale = max(_DRAFT_SCALE / frame.pixel_ratio, _SMALLEST_DRAFT_SCALE) if draft else 1.0
        drawn = (math.ceil(size[0] * scale), math.ceil(size[1] * scale))
        ghosted = self._draw_solids(frame, overlay, drawn, draft)
        GL.glFlush()  # The driver fills them in while the rest is worked out.
        if frame.on_top:
            overlay.labels[:0] = frame.on_top.labels
        hud = lay_out_hud(frame, overlay)
        self._draw_guides(frame, overlay, ghosted)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
        GL.glBlitFramebuffer(
            0, 0, *drawn, 0, 0, *size, GL.GL_COLOR_BUFFER_BIT, GL.GL_LINEAR if draft else GL.GL_NEAREST
        )
        GL.glViewport(0, 0, *size)
        if frame.focus_map:
            self._set_state(depth_test=False, opaque=False)
            self._map.draw(frame.focus_map, size, frame.pixel_ratio, self._buffers)

        for i, outline in enumerate(overlay.outlines):
            # Where a later outline shares a primitive, this one is wider, so that both show.
            covered = any(set(outline.primitives) & set(later.primitives) for later in overlay.outlines[i + 1 :])
            self._draw_outline(frame, outline, _OUTLINE_WIDTH * (2.5 if covered else 1), framebuffer)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        self._set_state(depth_test=False, opaque=False)
        self._draw_wires(frame, [instances.balls(overlay.balls)])
        if top := frame.on_top:
            self._draw_wires(frame, [instances.lines(top.lines), instances.balls(top.balls)])
        self._draw_hud(frame, hud)

    def _set_state(self, *, depth_test: bool, opaque: bool) -> None:
        _switch(GL.GL_DEPTH_TEST, depth_test)
        _switch(GL.GL_BLEND, not opaque)
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glDepthMask(opaque)

    def _draw_solids(self, frame: FrameParams, overlay: Overlay, size: tuple[int, int], draft: bool) -> Ints:
        """Gives the ghosted draw items, which it leaves out."""
        render_scene, camera = frame.render_scene, frame.camera
        solid, ghosted = frame.solid_and_ghosted()
        clear = render_scene.color[solid, 3] < 1
        opaque, glassy = (
            instances.solid_items(render_scene, solid[~clear], camera),
            instances.solid_items(render_scene, solid[clear], camera),
        )
        if frame.observer:
            pawn_camera, capsule = guides.pawn_figure(frame)
            opaque, glassy = opaque + pawn_camera, [*glassy, capsule]

        self._set_state(depth_test=True, opaque=True)
        shadow_from_offset = self._shadows.update(frame, self._flat, self._buffers)
        self._surfaces[draft].bind(*size)
        GL.glClearColor(*BACKGROUND)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._shadows.texture)
        program = self._solids[draft]
        program.use(
            clip_from_offset=camera.clip_from_offset(),
            shadow_from_offset=shadow_from_offset,
            to_light=TO_LIGHT,
            pixel_ratio=frame.pixel_ratio,
        )
        for i, sphere in enumerate([*overlay.spheres, _NO_SPHERE, _NO_SPHERE][:2]):
            place = (*between(camera.pose.location, sphere.center), sphere.radius_cm)
            program.use(**{f"spheres[{i}]": place, f"sphere_colors[{i}]": sphere.color})
        for batches, is_opaque in ((opaque, True), (glassy, False)):
            self._set_state(depth_test=True, opaque=is_opaque)
            for batch in batches:
                regular = isinstance(batch.source, Model) and batch.source.regular
                _switch(GL.GL_CULL_FACE, regular)
                program.use(two_sided=not regular)
                self._buffers.draw(batch, camera.pose.location)
        return ghosted

    def _draw_guides(self, frame: FrameParams, overlay: Overlay, ghosted: Ints) -> None:
        plain, showing_through = guides.collision_and_bounds(frame)
        plain += [
            guides.floor_grid(frame),
            *instances.wire_items(frame.render_scene, ghosted, guides.GHOST_STROKE, frame.camera),
        ]
        rings, rays = instances.rings(overlay.rings), instances.lines(overlay.lines)
        self._set_state(depth_test=False, opaque=False)
        self._draw_wires(frame, [*showing_through, rings], opacity=0.3)
        self._draw_wires(frame, [rays], opacity=0.5)
        self._set_state(depth_test=True, opaque=False)
        self._draw_wires(frame, [*plain, *showing_through, rings, rays])

    def _draw_wires(self, frame: FrameParams, batches: Iterable[Batch], opacity: float = 1.0) -> None:
        camera = frame.camera
        batches = [batch for batch in batches if len(batch.instances)]
        if not batches:
            return
        self._wire.use(
            clip_from_offset=camera.clip_from_offset(),
            viewport=(camera.width, camera.height),
            pixel_ratio=frame.pixel_ratio,
            depth_pull=0.994,
            nearest=NEAR_CM * 1.01,
            opacity=opacity,
        )
        for batch in batches:
            self._buffers.draw(batch, camera.pose.location)

    def _screen_box(self, frame: FrameParams, rows: Ints, margin: float) -> tuple[int, int, int, int] | None:
        """Left, top, width and height around those draw items; None if they are out of view."""
        render_scene, camera = frame.render_scene, frame.camera
        if not camera.sees(render_scene.center[rows], render_scene.radius[rows]).any():
            return None
        corners: Floats = render_scene.center[rows, np.newaxis] + _BOX_CORNERS @ render_scene.half_axes(rows).transpose(
            0, 2, 1
        )
        pixels, size = camera.project(corners.reshape(-1, 3)), (camera.width, camera.height)
        if np.isnan(pixels).any():
            return (0, 0, *size)
        left, top = np.clip(pixels.min(axis=0) - margin, 0, size).astype(int).tolist()
        right, bottom = np.clip(pixels.max(axis=0) + margin, 0, size).astype(int).tolist()
        return (left, top, right - left, bottom - top)

    def _draw_outline(self, frame: FrameParams, outline: Outline, width: float, framebuffer: int) -> None:
        """Only its own actor hides it: a closed drawer shows its front, and a target behind a wall still shows."""
        render_scene, camera = frame.render_scene, frame.camera
        own = render_scene.items_of(render_scene.world.numbers(render_scene.world.part(outline.primitives[0]).actor))
        is_drawn = (render_scene.primitive[own, np.newaxis] == outline.primitives).any(axis=1).any()
        own = own[frame.are_in_view(own)] if len(own) > _MOST_OUTLINED_WHOLE else own
        outlined = (render_scene.primitive[own, np.newaxis] == outline.primitives).any(axis=1)
        reach = width * frame.pixel_ratio
        if not is_drawn:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
            self._set_state(depth_test=False, opaque=False)
            self._draw_wires(
                frame,
                guides.collision_wires(
                    render_scene, np.array(outline.primitives), marks.Stroke(outline.color, width), camera.pose.location
                ),
            )
        if (box := self._screen_box(frame, own[outlined], reach + 2 * frame.pixel_ratio + 1)) is None:
            return

        self._mask.bind(camera.width, camera.height)
        self._set_state(depth_test=True, opaque=True)
        # Only what the outline's samples can reach.
        spare = math.ceil(reach + 2 * frame.pixel_ratio) + 2
        GL.glScissor(box[0] - spare, camera.height - box[1] - box[3] - spare, box[2] + 2 * spare, box[3] + 2 * spare)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        for rows, value in ((own[~outlined], 0.0), (own[outlined], 1.0)):
            self._flat.use(clip_from_offset=camera.clip_from_offset(), value=value)
            for batch in instances.solid_items(render_scene, rows, camera):
                self._buffers.draw(batch, camera.pose.location)
        GL.glDisable(GL.GL_SCISSOR_TEST)

        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        self._set_state(depth_test=False, opaque=False)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._mask.texture)
        self._outline.use(
            rectangle=box,
            viewport=(camera.width, camera.height),
            color=outline.color,
            width=reach,
            rim_width=1.3 * frame.pixel_ratio,
        )
        self._buffers.draw_rectangle()

    def _draw_hud(self, frame: FrameParams, hud: Hud) -> None:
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
            if tag not in self._sprite_textures:
                image = sprite_image(tag)
                pixels = bytes(image.constBits())
                self._sprite_textures[tag] = make_texture(
                    image.width(), image.height(), GL.GL_RGBA8, GL.GL_RGBA, pixels
                )
            GL.glBindTexture(GL.GL_TEXTURE_2D, self._sprite_textures[tag])
            self._sprite.use(rectangle=box)
            self._buffers.draw_rectangle()
