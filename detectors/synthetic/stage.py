"""Draws solids with MuJoCo. One compiled model is re-posed for every picture."""

import atexit
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from detectors.errors import DetectorError
from detectors.runtime.boxes import Size
from detectors.synthetic.camera import Camera, Window
from detectors.synthetic.solids import AXES, CENTRE, FINISH, HALF, SHAPE, Finish, Point, Solids, Vector

os.environ.setdefault("MUJOCO_GL", "osmesa")  # MuJoCo reads it on import
try:
    import mujoco
except (AttributeError, RuntimeError) as error:  # how PyOpenGL reports a missing system library
    raise DetectorError("rendering needs OSMesa: apt install libosmesa6, or set MUJOCO_GL=egl") from error

Picture = NDArray[np.uint8]
Papers = dict[Finish, tuple[Picture, float]]  # an RGB texture, and how often it repeats across its solid

MAX_SOLIDS = 6000
MAX_LIGHTS = 3
TEXTURE_SIDE = 512
TEXTURED = (Finish.GROUND, Finish.WALL, Finish.FOLIAGE, Finish.SKY)
GLOSS = {Finish.ARM: 0.5, Finish.CASTING: 0.3, Finish.CONTACT: 0.5, Finish.PORCELAIN: 0.9, Finish.CABLE: 0.2}
NEAR, FAR = 0.3, 200.0
SHADOW_REACH = 7.0  # spans from the origin


@dataclass(frozen=True, slots=True)
class Light:
    direction: Vector
    diffuse: Point
    ambient: Point = (0, 0, 0)
    specular: Point = (0, 0, 0)
    shadows: bool = False


class Stage:
    def __init__(self, size: Size, fine: bool) -> None:
        self._gl = mujoco.GLContext(1, 1)
        self._gl.make_current()
        atexit.register(self._gl.free)  # its own finaliser runs too late, and prints an error
        self._model = mujoco.MjModel.from_xml_string(_model_xml(size, fine))
        self._data = mujoco.MjData(self._model)
        self._scene = mujoco.MjvScene(self._model, MAX_SOLIDS)
        self._scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._papers: Papers = {}
        self._unused = mujoco.MjvOption(), None, mujoco.MjvCamera()

    def paper(self, papers: Papers) -> None:
        """Sets the textures, unless they are the ones already up."""
        if papers is self._papers:
            return
        self._gl.make_current()
        self._papers = papers
        for finish, (texture, repeats) in papers.items():
            index = TEXTURED.index(finish)
            self._model.tex_data.reshape(len(TEXTURED), -1)[index] = texture.ravel()
            self._model.mat_texrepeat[finish] = repeats
            mujoco.mjr_uploadTexture(self._model, self._context, index)

    def draw(
        self,
        solids: Solids,
        colours: Vector,
        lights: Sequence[Light],
        camera: Camera,
        window: Window,
        size: Size,
    ) -> Picture:
        """The window, stretched to `size`, in RGB on black."""
        self._gl.make_current()
        self._place(solids, colours)
        self._light(lights)
        mujoco.mjv_updateScene(
            self._model, self._data, *self._unused, mujoco.mjtCatBit.mjCAT_ALL, self._scene
        )
        x0, y0, x1, y1 = window * NEAR
        for eye in self._scene.camera:
            eye.pos, eye.forward, eye.up = camera.position, camera.axes[2], -camera.axes[1]
            eye.frustum_center, eye.frustum_width = (x0 + x1) / 2, (x1 - x0) / 2
            eye.frustum_top, eye.frustum_bottom = -y0, -y1
            eye.frustum_near, eye.frustum_far = NEAR, FAR
        viewport = mujoco.MjrRect(0, 0, *size)
        picture = np.empty((size[1], size[0], 3), np.uint8)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(picture, None, viewport, self._context)
        return picture[::-1].copy()

    def depth(self, size: Size) -> NDArray[np.floating]:
        """How far from the camera each pixel of the last drawing is."""
        buffer = np.empty((size[1], size[0]), np.float32)
        mujoco.mjr_readPixels(None, buffer, mujoco.MjrRect(0, 0, *size), self._context)
        return NEAR / (1 - buffer[::-1] * (1 - NEAR / FAR))

    def _place(self, solids: Solids, colours: Vector) -> None:
        model, used = self._model, slice(len(solids))
        model.geom_group[:] = mujoco.mjNGROUP - 1  # hidden by default
        model.geom_group[used] = 0
        model.geom_type[used] = solids[:, SHAPE]
        model.geom_matid[used] = solids[:, FINISH]
        model.geom_size[used] = solids[:, HALF]
        cylinders = np.flatnonzero(solids[:, SHAPE] == int(mujoco.mjtGeom.mjGEOM_CYLINDER))
        model.geom_size[cylinders, 1] = model.geom_size[cylinders, 2]  # MuJoCo's order: radius, half length
        model.geom_rgba[used, :3] = colours
        self._data.geom_xpos[used] = solids[:, CENTRE]
        self._data.geom_xmat[used] = solids[:, AXES]

    def _light(self, lights: Sequence[Light]) -> None:
        model = self._model
        model.light_active[:] = np.arange(MAX_LIGHTS) < len(lights)
        for index, light in enumerate(lights):
            direction = light.direction / np.linalg.norm(light.direction)
            self._data.light_xdir[index] = direction
            self._data.light_xpos[index] = -direction * SHADOW_REACH * 2
            model.light_diffuse[index] = light.diffuse
            model.light_ambient[index] = light.ambient
            model.light_specular[index] = light.specular
            model.light_castshadow[index] = light.shadows


@cache
def stage(size: Size, fine: bool = False) -> Stage:
    """A stage for pictures up to `size`. A fine one has rounder solids, smooth edges and sharper shadows."""
    return Stage(size, fine)


def _model_xml(size: Size, fine: bool) -> str:
    textures = "".join(
        f'<texture name="{finish.name}" type="2d" builtin="flat" '
        f'width="{TEXTURE_SIDE}" height="{TEXTURE_SIDE}"/>'
        for finish in TEXTURED
    )
    materials = "".join(
        f'<material name="{finish.name}" specular="{GLOSS.get(finish, 0)}" shininess="0.2" '
        f'emission="{int(finish is Finish.SKY)}" '
        + (f'texture="{finish.name}"/>' if finish in TEXTURED else "/>")
        for finish in Finish
    )
    quality = (
        'offsamples="4" numslices="20" numstacks="8" shadowsize="4096"'
        if fine
        else 'offsamples="0" numslices="14" numstacks="6" shadowsize="2048"'
    )
    lights = '<light type="directional"/>' * MAX_LIGHTS
    geoms = '<geom size="1" contype="0" conaffinity="0"/>' * MAX_SOLIDS
    return f"""<mujoco>
        <statistic extent="{SHADOW_REACH}"/>
        <visual>
            <global offwidth="{size[0]}" offheight="{size[1]}"/>
            <quality numquads="1" {quality}/>
            <headlight active="0"/>
        </visual>
        <asset>{textures}{materials}</asset>
        <worldbody>{lights}{geoms}</worldbody>
    </mujoco>"""
