import io
import json
import zipfile
from functools import cache

import cv2
import numpy as np
import pytest

from detectors.errors import DetectorError
from detectors.view import View
from detectors.view.check import CONFIRMED_FRAMES, MAX_LOOKS

WIDTH, HEIGHT = 640, 360
POLES = [(0.10, 0.20, 0.35, 0.34), (0.38, 0.20, 0.63, 0.34), (0.66, 0.20, 0.91, 0.34)]
PITCH = 0.28
SEEDS = range(3)


@cache
def yard(seed, light=0, shapes=260):
    """Posts, wires and boxes, twice the picture's size. Another `light` gives each another shade."""
    places, shades = np.random.default_rng(seed), np.random.default_rng([seed, light])
    world = np.full((2 * HEIGHT, 2 * WIDTH), 120, np.uint8)
    for _ in range(shapes):
        x, y, width, height = places.integers([0, 0, 8, 8], [2 * WIDTH, 2 * HEIGHT, 90, 90]).tolist()
        shade = int(shades.integers(20, 235))
        match places.integers(4):
            case 0:
                cv2.rectangle(world, (x, y), (x + width, y + height), shade, -1)
            case 1:
                cv2.line(world, (x, y), (x, y + 2 * height), shade, 5)
            case 2:
                cv2.line(world, (x, y), (x + 3 * width, y + 3 * height - 150), shade, 2, cv2.LINE_AA)
            case 3:
                cv2.circle(world, (x, y), width // 3, shade, 3, cv2.LINE_AA)
    return world


def shoot(world, dx=0.0, dy=0.0, zoom=1.0, roll=0.0):
    """The middle of the world, moved by these fractions of the picture."""
    matrix = cv2.getRotationMatrix2D((WIDTH - 0.5, HEIGHT - 0.5), roll, zoom)
    matrix[:, 2] += (dx - 0.5) * WIDTH, (dy - 0.5) * HEIGHT
    return cv2.warpAffine(world, matrix, (WIDTH, HEIGHT))


def noisy(picture, seed=0, sigma=3):
    noise = np.random.default_rng(seed).standard_normal(picture.shape, np.float32)
    return np.clip(picture + sigma * noise, 0, 255).astype(np.uint8)


def flat(level=128):
    return np.full((HEIGHT, WIDTH), level, np.uint8)


def filled(picture, seed, regions=POLES):
    """With something new in every region."""
    rng = np.random.default_rng(seed)
    picture = picture.copy()
    for x0, y0, x1, y1 in regions:
        crop = picture[round(y0 * HEIGHT) : round(y1 * HEIGHT), round(x0 * WIDTH) : round(x1 * WIDTH)]
        crop[:] = cv2.resize(rng.integers(0, 256, (6, 16), np.uint8), crop.shape[::-1], interpolation=0)
    return picture


def night(seed, light=1, **move):
    """Every shade changed, lit from one side, and crossed by new shadows."""
    shadows = cv2.GaussianBlur(shoot(yard(1000 + light, shapes=500), **move), (0, 0), 1.5) / 160
    return noisy(shoot(yard(seed, light), **move) * shadows * np.linspace(0.15, 0.8, WIDTH), sigma=4)


def captioned(picture, rows=(25, 345)):
    picture = picture.copy()
    for row in rows:
        for shade, thickness in ((0, 5), (255, 2)):
            cv2.putText(picture, "2027-01-02 06:49:17 North yard", (20, row), 0, 0.7, shade, thickness)
    return picture


def visited(picture):
    picture = picture.copy()
    picture[170:330, 230:410] = shoot(yard(99))[:160, :180] // 2
    return picture


def taken(picture, regions=POLES):
    return View.take(noisy(picture, seed=1000), regions)


def verdict(view, picture, regions=POLES):
    return view.check(noisy(picture), regions).verdict


def assert_follows(match, dx, dy):
    assert match.verdict == "same"
    for region in POLES:
        assert match.place(region) == pytest.approx(np.add(region, [dx, dy, dx, dy]), abs=0.004)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_still_camera_keeps_its_regions_exactly_while_the_switches_operate(seed):
    picture = shoot(yard(seed))
    view = taken(filled(picture, 0))
    for frame in range(6):
        match = view.check(noisy(filled(picture, frame), frame, sigma=6), POLES)
        assert (match.verdict, match.learned) == ("same", False)
        assert [match.place(region) for region in POLES] == POLES


def test_a_shaking_mast_is_followed_and_comes_back_to_rest():
    view = taken(shoot(yard(0)))
    for dx, dy in np.random.default_rng(0).uniform(-0.025, 0.025, (15, 2)):
        assert_follows(view.check(noisy(shoot(yard(0), dx, dy)), POLES), dx, dy)
    assert view.check(noisy(shoot(yard(0))), POLES).place(POLES[0]) == POLES[0]


def test_a_shifted_camera_gives_steady_regions():
    view = taken(shoot(yard(0)))
    matches = [view.check(noisy(shoot(yard(0), 0.043, -0.05), frame, 8), POLES) for frame in range(8)]
    assert_follows(matches[0], 0.043, -0.05)
    assert len({match.place(POLES[0]) for match in matches}) == 1


def test_a_slight_roll_moves_the_outer_regions_opposite_ways():
    match = taken(shoot(yard(0))).check(shoot(yard(0), roll=3), POLES)
    rise = np.sin(np.radians(3)) * PITCH * WIDTH / HEIGHT
    assert match.place(POLES[0])[1] - match.place(POLES[2])[1] == pytest.approx(2 * rise, abs=0.008)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "move",
    [{"dx": 0.2}, {"dy": 0.3}, {"dx": -0.45}, {"roll": 10}, {"roll": 180}]
    + [{"zoom": zoom} for zoom in (0.7, 0.9, 1.08, 1.2, 1.5)],
    ids=str,
)
def test_a_turned_or_zoomed_camera_has_moved(seed, move):
    view = taken(shoot(yard(seed)))
    assert verdict(view, shoot(yard(seed))) == "same"
    assert verdict(view, shoot(yard(seed), **move)) == "moved"


def test_a_region_pushed_out_of_the_picture_has_moved():
    regions = [(0.75, 0.4, 1.0, 0.55)]
    view = taken(shoot(yard(0)), regions)
    assert view.check(shoot(yard(0), 0.01), regions).place(regions[0]) == pytest.approx(regions[0], abs=0.002)
    assert verdict(view, shoot(yard(0), 0.06), regions) == "moved"


def test_close_poles_are_followed_less_far():
    stacked = [(0.3, 0.3, 0.6, 0.4), (0.3, 0.42, 0.6, 0.52)]
    shifted = shoot(yard(0), dy=0.08)
    assert verdict(taken(shoot(yard(0))), shifted, stacked[:1]) == "same"
    assert verdict(taken(shoot(yard(0))), shifted, stacked) == "moved"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dx", [PITCH, -PITCH + 0.02])
def test_the_next_bay_is_not_taken_for_this_one(seed, dx):
    bays = np.tile(yard(seed)[:, 300 : 300 + round(PITCH * WIDTH)], 8)[:, : 2 * WIDTH]
    world = np.where(bays == 120, yard(50 + seed, shapes=80), bays)
    view = taken(shoot(world))
    assert verdict(view, shoot(world)) == "same"
    assert verdict(view, shoot(world, dx)) == "moved"


@pytest.mark.parametrize("rows", [(25, 345), (60, 300), (170, 200)])
def test_captions_neither_make_a_match_nor_pin_the_shift(rows):
    view = taken(captioned(shoot(yard(0, shapes=100)), rows))
    for other in range(1, 5):
        assert verdict(view, captioned(shoot(yard(other, shapes=100)), rows)) == "moved"
    assert_follows(view.check(captioned(shoot(yard(0, shapes=100), 0.03, 0.02), rows), POLES), 0.03, 0.02)


@pytest.mark.parametrize("seed", SEEDS)
def test_night_matches_day_and_is_learned_once(seed):
    view = taken(shoot(yard(seed)))
    match = view.check(night(seed, dx=0.02), POLES)
    assert_follows(match, 0.02, 0)
    assert match.learned
    again = View.from_bytes(view.to_bytes()).check(night(seed), POLES)
    assert_follows(again, 0, 0)
    assert not again.learned
    assert verdict(view, night(seed + 10)) == "moved"


def test_learned_looks_are_bounded():
    view = taken(shoot(yard(0)))
    learned = sum(view.check(night(0, light), POLES).learned for light in range(1, 9))
    assert learned == MAX_LOOKS - 1
    assert len(zipfile.ZipFile(io.BytesIO(view.to_bytes())).namelist()) == MAX_LOOKS + 1


def test_a_slow_creep_is_not_learned():
    view = taken(shoot(yard(0)))
    verdicts = [verdict(view, night(0, step // 3, dx=step / 100)) for step in range(20)]
    assert set(verdicts[:12]) == {"same"}
    assert set(verdicts[13:]) == {"moved"}


def test_a_slow_swap_is_not_learned():
    view = taken(shoot(yard(0)))
    picture, other = shoot(yard(0)), shoot(yard(1))
    for column in range(0, WIDTH, 40):
        picture[:, column : column + 40] = other[:, column : column + 40]
        view.check(noisy(picture), POLES)
    assert verdict(View.from_bytes(view.to_bytes()), other) == "moved"
    # The last step was small enough for the landmarks to carry, until the next search.
    assert [view.check(other, POLES) for _ in range(CONFIRMED_FRAMES + 1)][-1].verdict == "moved"


def test_a_vehicle_changes_nothing():
    match = taken(shoot(yard(0))).check(visited(shoot(yard(0))), POLES)
    assert (match.verdict, match.place(POLES[0])) == ("same", POLES[0])


def test_a_pan_tilt_camera_is_known_on_its_first_frame_back():
    view = taken(shoot(yard(0)))
    tour = [0, 0, 1, 1, 1, 2, 2, 0]
    assert [verdict(view, shoot(yard(preset))) == "same" for preset in tour] == [
        not preset for preset in tour
    ]


@pytest.mark.parametrize("size", [(320, 180), (1280, 720), (3840, 2160)])
def test_another_resolution_matches(size):
    padded = np.zeros((size[1], size[0] + 64), np.uint8)
    padded[:, : size[0]] = cv2.resize(shoot(yard(0)), size) * (219 / 255) + 16
    match = taken(shoot(yard(0))).check(padded[:, : size[0]], POLES)
    assert (match.verdict, match.place(POLES[0])) == ("same", POLES[0])


def test_a_new_aspect_matches_only_if_it_shows_the_same_field():
    picture = shoot(yard(0))
    assert verdict(taken(picture), cv2.resize(picture, (640, 480))) == "same"
    assert verdict(taken(picture), cv2.resize(picture[:, 80:560], (640, 480))) == "moved"


def glare():
    picture = flat(16)
    cv2.circle(picture, (WIDTH, 150), 90, 235, -1)
    return cv2.GaussianBlur(picture, (0, 0), 5)


@pytest.mark.parametrize(
    "picture",
    [flat(16), flat(128), flat(235), glare(), cv2.GaussianBlur(shoot(yard(0)), (0, 0), 25)],
    ids=["dark", "covered", "dazzled", "glare", "misted"],
)
def test_an_unreadable_frame_gives_no_reference_and_no_match(picture):
    picture = captioned(noisy(picture, sigma=6))
    assert View.take(picture, POLES) is None
    assert taken(shoot(yard(0))).check(picture, POLES).verdict == "unreadable"


def test_glare_from_the_housing_makes_no_match():
    rim = np.zeros((HEIGHT, WIDTH), np.uint8)
    for x, y in np.random.default_rng(0).integers([WIDTH - 45, 0], [WIDTH, HEIGHT], (40, 2)).tolist():
        cv2.circle(rim, (x, y), 12, 255, -1)
    first, second = (np.maximum(shoot(yard(seed, shapes=120)) // 2, rim) for seed in (0, 1))
    assert [verdict(taken(first), picture) for picture in (first, second)] == ["same", "moved"]


def test_a_post_in_the_same_place_makes_no_match():
    first, second = (shoot(yard(seed, shapes=40)) for seed in (0, 1))
    first[:, 230:238] = second[:, 230:238] = 30
    assert [verdict(taken(first, []), picture, []) for picture in (first, second)] == ["same", "moved"]


@pytest.mark.parametrize("other", range(1, 6))
def test_the_same_switches_in_another_yard_make_no_match(other):
    regions = [(0.1, 0.2, 0.35, 0.7), (0.38, 0.2, 0.63, 0.7), (0.66, 0.2, 0.91, 0.7)]
    view = taken(filled(shoot(yard(0)), 0, regions), regions)
    assert verdict(view, filled(shoot(yard(other)), 0, regions), regions) == "moved"


def horizon():
    picture = flat(180)
    picture[250:] = 90
    return picture


def posts():
    picture = flat(180)
    for x0, _, x1, y1 in POLES:
        for x in (round(x0 * WIDTH) + 10, round(x1 * WIDTH) - 18):
            picture[round(y1 * HEIGHT) :, x : x + 8] = 70
    return picture


@pytest.mark.parametrize(
    "backdrop", [flat(), flat(16), horizon(), posts()], ids=["wall", "night sky", "horizon", "posts"]
)
class TestPlainBackdrop:
    def test_stays_the_same_when_all_regions_change(self, backdrop):
        view = taken(filled(backdrop, 0))
        for seed in range(6):
            match = view.check(noisy(filled(backdrop, seed), seed, sigma=6), POLES)
            assert (match.verdict, match.place(POLES[0])) == ("same", POLES[0])

    def test_stays_the_same_with_a_vehicle(self, backdrop):
        assert verdict(taken(filled(backdrop, 0)), visited(filled(backdrop, 1))) == "same"

    def test_follows_a_shift(self, backdrop):
        picture = filled(backdrop, 0)
        assert_follows(taken(picture).check(noisy(np.roll(picture, 16, axis=1)), POLES), 16 / WIDTH, 0)

    def test_notices_a_cover_a_swap_and_a_turn(self, backdrop):
        picture = filled(backdrop, 0)
        view = taken(picture)
        assert verdict(view, picture) == "same"
        assert verdict(view, flat()) == "unreadable"
        assert verdict(view, shoot(yard(0))) == "moved"
        assert verdict(view, np.roll(picture, 140, axis=0)) == "moved"
        turned = np.pad(picture, ((0, 0), (round(PITCH * WIDTH), 0)), "edge")[:, :WIDTH]
        assert verdict(view, turned) == "moved"


def test_edited_regions_are_ignored_from_then_on():
    edited = [(0.1, 0.5, 0.45, 0.8), (0.55, 0.5, 0.9, 0.8)]
    view = taken(filled(flat(), 0, edited), POLES)
    assert verdict(view, filled(flat(), 1, edited), POLES) == "moved"
    assert verdict(view, filled(flat(), 1, edited), edited) == "same"


def test_a_view_survives_saving():
    view = taken(shoot(yard(0)))
    loaded = View.from_bytes(view.to_bytes())
    assert loaded.id == view.id != taken(shoot(yard(0))).id
    assert [verdict(loaded, shoot(yard(seed))) for seed in (0, 1)] == ["same", "moved"]


def test_a_damaged_view_is_refused():
    data = taken(shoot(yard(0))).to_bytes()
    middle = len(data) // 2
    for damaged in (b"", data[:middle], data[:middle] + bytes(8) + data[middle + 8 :]):
        with pytest.raises(DetectorError, match="damaged"):
            View.from_bytes(damaged)


def test_a_view_of_a_later_version_is_refused():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("view.json", json.dumps({"format": 2}))
    with pytest.raises(DetectorError, match="later version"):
        View.from_bytes(data.getvalue())
