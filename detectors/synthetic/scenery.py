"""The ground, walls and sky around the switches of a whole frame."""

import numpy as np

from detectors.synthetic import clutter, textures
from detectors.synthetic.camera import Camera
from detectors.synthetic.chance import Rng, maybe, pick, side
from detectors.synthetic.sensor import to_bytes
from detectors.synthetic.solids import Finish, Point, Solids, X, Y, Z, ball, box, join, moved, rod, turned
from detectors.synthetic.stage import TEXTURE_SIDE, Papers, Picture
from detectors.synthetic.switch import Switch

GROUND_Z = -2.1
TILE = (TEXTURE_SIDE // 2, TEXTURE_SIDE // 2)
LEAF_GREEN = (0.72, 0.88, 0.52)
GROUNDS = (
    (textures.gravel, (1, 0.96, 0.88)),
    (textures.gravel, LEAF_GREEN),
    (textures.plaster, (1, 1, 0.96)),
)
WALLS = (
    (textures.brick, (1.1, 0.72, 0.58)),
    (textures.cladding, (0.8, 0.92, 1)),
    (textures.plaster, (1.1, 1.05, 0.95)),
)


def outdoors(rng: Rng, switches: list[Switch], camera: Camera) -> tuple[Solids, Papers]:
    """Legs under the switches, other equipment behind them, then a wall, trees and sky."""
    wall_y, wall_height = rng.uniform(5, 8), rng.uniform(0.9, 2)
    behind = [
        _facing((0, wall_y, GROUND_Z + wall_height - 20), 20, Finish.WALL),
        box((0, wall_y, GROUND_Z + wall_height), (20, 0.12, 0.04), Finish.CONCRETE),
        _facing((0, 45, 12), 32, Finish.SKY),
    ]
    for x in rng.uniform(-12, 12, rng.integers(4, 16)):
        crown = [ball(rng.normal(0, 0.45, 3), rng.uniform(0.4, 0.8, 3), Finish.FOLIAGE) for _ in range(7)]
        behind.append(moved(turned(join(*crown), X, 90), (x, wall_y + rng.uniform(2, 6), GROUND_Z + 1.4)))
    for _ in range(rng.integers(5, 11)):
        kind = pick(rng, (clutter.bushing, clutter.bushing, clutter.post, clutter.lattice, clutter.cabinet))
        behind.append(
            moved(kind(rng), (rng.uniform(-5, 5), rng.uniform(3.4, wall_y - 0.5), rng.uniform(-0.7, 0)))
        )
    forward = camera.axes[2]
    solids = join(
        turned(join(*behind), Z, -np.degrees(np.arctan2(forward[0], forward[1]))),
        box((0, 0, GROUND_Z - 0.1), (50, 50, 0.1), Finish.GROUND),
        *(_legs(switch) for switch in switches),
    )
    papers = {
        Finish.GROUND: (_tiled(rng, *pick(rng, GROUNDS)), 45.0),
        Finish.WALL: (_tiled(rng, *pick(rng, WALLS)), 8.0),
        Finish.FOLIAGE: (_tiled(rng, textures.foliage, LEAF_GREEN), 1.0),
        Finish.SKY: (_sky(rng), 1.0),
    }
    return solids, papers


def indoors(rng: Rng, switch: Switch) -> tuple[Solids, Papers]:
    """The wall that a knife switch hangs on, with a conduit or two."""
    wall_x = 0.03 - switch.pole.base_z
    parts = [turned(_facing((0, wall_x, 0), 20, Finish.WALL), Z, -90)]
    for _ in range(rng.integers(3)):
        foot = X * wall_x + Y * side(rng) * rng.uniform(1.4, 2.2)
        parts.append(rod(foot - Z * 9, foot + Z * 9, rng.uniform(0.015, 0.04), Finish.STEEL))
    return join(*parts), {Finish.WALL: (_tiled(rng, *(WALLS[0] if maybe(rng, 0.2) else WALLS[2])), 8.0)}


def _legs(switch: Switch) -> Solids:
    top = switch.pole.base_z - 0.14
    parts = [
        box(switch.origins[1] + Z * (top - 0.04), (0.06, switch.origins[2, 1] + 0.2, 0.05), Finish.STEEL)
    ]
    for x, y, _ in switch.origins:
        parts += [
            rod((x, y, GROUND_Z), (x, y, top), 0.085, Finish.CONCRETE),
            box((x, y, GROUND_Z), (0.2, 0.2, 0.07), Finish.CONCRETE),
        ]
    return join(*parts)


def _facing(centre: Point, half: float, finish: Finish) -> Solids:
    """An upright square that faces -y. MuJoCo lays a texture on a solid's own x and y."""
    return moved(turned(box((0, 0, 0), (half, half, 0.02), finish), X, 90), centre)


def _tiled(rng: Rng, surface: textures.Surface, tint: Point) -> Picture:
    """Mirrored both ways, so that it repeats without a seam."""
    tile = np.pad(surface(rng, TILE), ((0, TILE[1]), (0, TILE[0])), "symmetric")
    return to_bytes(tile[..., None] * np.array(tint, np.float32))


def _sky(rng: Rng) -> Picture:
    size = (TEXTURE_SIDE, TEXTURE_SIDE)
    cloud = (rng.uniform(0.2, 0.9) + 0.3 * textures.clouds(rng, size)).clip(0, 1)[..., None]
    sky = (1 - cloud) * (0.5, 0.68, 0.92) + cloud * 0.92
    hills = np.roll(textures.skyline(rng, size, 0.012), TEXTURE_SIDE // 7, axis=0)[..., None]
    hills[: TEXTURE_SIDE // 2] = 0
    return to_bytes((sky * (1 - hills) + hills * (0.42, 0.52, 0.5)).astype(np.float32))
