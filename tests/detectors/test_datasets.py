import json

import numpy as np
import pytest
from PIL import ExifTags, Image

from detectors.errors import DetectorError
from detectors.runtime.pictures import load_grey
from detectors.training.datasets import load_dataset
from detectors.training.splitting import part_to_score, split

BOX = (10, 20, 50, 40)
YOLO_BOX = "0.3 0.5 0.4 0.333333"


def picture(path, seed=0, noise=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    view = np.random.default_rng(seed).integers(0, 200, (15, 25)).repeat(4, 0).repeat(4, 1)
    Image.fromarray((view + np.random.default_rng(noise).integers(0, 50, view.shape)).astype(np.uint8)).save(
        path
    )


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)


def voc(label, box=BOX, size=(100, 60)):
    corners = "".join(f"<{k}>{v}</{k}>" for k, v in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
    return (
        f"<annotation><filename>renamed.jpg</filename><size><width>{size[0]}</width><height>{size[1]}</height>"
        f"</size><object><name>{label}</name><bndbox>{corners}</bndbox></object></annotation>"
    )


def coco(file, label, number=7):
    return json.dumps(
        {
            "images": [{"id": 1, "file_name": file, "width": 100, "height": 60}],
            "annotations": [{"image_id": 1, "category_id": number, "bbox": [10, 20, 40, 20]}],
            "categories": [{"id": number, "name": label}],
        }
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("place", "files"),
    [
        ("a.JPG", {"a.xml": voc("刀闸-open")}),
        ("JPEGImages/a.jpg", {"Annotations/a.xml": voc("刀闸-open")}),
        ("a.png", {"a.txt": f"1 {YOLO_BOX}\r\n\r\n", "classes.txt": "x\r\n刀闸-open\r\n"}),
        ("images/a.jpg", {"labels/a.txt": f"1 {YOLO_BOX}", "data.yaml": "names: {0: off, 1: 刀闸-open}"}),
        ("images/a.jpg", {"annotations/set.json": coco("C:\\photos\\a.jpg", "刀闸-open")}),
    ],
)
def test_every_format_gives_the_same_box(place, files, encoding, tmp_path):
    picture(tmp_path / place)
    for name, text in files.items():
        write(tmp_path / name, text, encoding)
    [sample] = load_dataset(tmp_path).samples
    [mark] = sample.marks
    assert (sample.path, mark.label) == (tmp_path / place, "刀闸-open")
    assert mark.box == pytest.approx(BOX, abs=0.01)


@pytest.mark.parametrize("form", ["yolo", "coco"])
def test_splits_that_number_their_classes_differently_are_mapped_by_name(form, tmp_path):
    for part, names in (("train", ("open", "closed")), ("valid", ("closed", "open"))):
        picture(tmp_path / "images" / part / "a.jpg")
        if form == "coco":
            write(tmp_path / "annotations" / f"instances_{part}.json", coco("a.jpg", names[0], 0))
        else:
            write(tmp_path / "labels" / part / "a.txt", f"0 {YOLO_BOX}")
            write(tmp_path / "labels" / part / "classes.txt", "\n".join(names))
    samples = load_dataset(tmp_path).samples
    [training], [held_out] = split(samples, 0)
    assert (training.path.parent.name, training.marks[0].label) == ("train", "open")
    assert (held_out.path.parent.name, held_out.marks[0].label) == ("valid", "closed")
    assert part_to_score(samples, None) == ("val", [held_out])


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("boxed_as", ["shown", "stored"])
def test_a_box_in_the_corner_of_a_turned_photo_lands_on_its_object(orientation, boxed_as, tmp_path):
    stored, exif = np.zeros((60, 100), np.uint8), Image.Exif()
    stored[:10, :30], exif[ExifTags.Base.Orientation] = 255, orientation
    Image.fromarray(stored).save(tmp_path / "a.jpg", exif=exif, quality=100)
    shown = load_grey(tmp_path / "a.jpg")
    seen = Image.fromarray((shown if boxed_as == "shown" else stored) > 128)
    write(tmp_path / "a.xml", voc("open", seen.getbbox(), seen.size))
    [sample] = load_dataset(tmp_path).samples
    assert sample.size == (60, 100)
    assert sample.marks[0].box == Image.fromarray(shown > 128).getbbox()


def test_every_bad_file_is_listed_and_backgrounds_are_kept(tmp_path):
    for name in ("good", "background", "outside", "flat", "broken", "resized", "unnamed", "garbled"):
        picture(tmp_path / f"{name}.jpg")
    (tmp_path / "empty.jpg").touch()
    files = {
        "good.xml": voc("open", (-1, 0, 101, 60)),
        "outside.xml": voc("open", (10, 20, 150, 40)),
        "flat.xml": voc("open", (10, 20, 50, 20)),
        "broken.xml": "<annotation>",
        "resized.xml": voc("open", size=(200, 120)),
        "orphan.xml": voc("open"),
        "unnamed.txt": f"3 {YOLO_BOX}",
        "garbled.txt": "0 nan 0.5 0.1 0.1",
    }
    for name, text in (files | {"classes.txt": "open"}).items():
        write(tmp_path / name, text)
    with pytest.raises(DetectorError, match="Mend these 8") as refusal:
        load_dataset(tmp_path)
    assert [name for name in (*files, "empty.jpg") if name not in str(refusal.value)] == ["good.xml"]
    kept = {sample.path.stem: sample.marks for sample in load_dataset(tmp_path, skip_bad=True).samples}
    assert kept == {"background": (), "good": (("open", (0, 0, 100, 60), False),)}


@pytest.mark.parametrize(
    ("name", "same_view"),
    [
        ("cam{camera}_20270102-0{shot}0000.jpg", False),
        ("camera {camera}/{shot}.jpg", False),
        ("IMG_0{shot}0{camera}.jpg", True),
    ],
)
def test_a_camera_is_held_out_whole(name, same_view, tmp_path):
    cameras = {}
    for camera in range(6):
        for shot in range(4):
            path = tmp_path / name.format(camera=camera, shot=shot)
            picture(path, camera if same_view else len(cameras), shot)
            write(path.with_suffix(".xml"), voc("open"))
            cameras[path] = camera
    training, held_out = split(load_dataset(tmp_path).samples, 0)
    assert (len(training), len(held_out)) == (20, 4)
    assert len({cameras[sample.path] for sample in held_out}) == 1
