"""Sums on single boxes. They need no NumPy, which the supervisor does without."""

Size = tuple[int, int]  # width, height
Box = tuple[float, float, float, float]  # x0, y0, x1, y1 in pixels
Region = Box  # the same, in fractions of the picture


def in_pixels(region: Region, size: Size) -> Box:
    width, height = size
    return region[0] * width, region[1] * height, region[2] * width, region[3] * height


def in_fractions(box: Box, size: Size) -> Region:
    width, height = size
    return box[0] / width, box[1] / height, box[2] / width, box[3] / height


def length(box: Box) -> float:
    """Its longer side."""
    return max(box[2] - box[0], box[3] - box[1])


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def shared_area(one: Box, other: Box) -> float:
    width = min(one[2], other[2]) - max(one[0], other[0])
    height = min(one[3], other[3]) - max(one[1], other[1])
    return max(width, 0) * max(height, 0)


def overlap(one: Box, other: Box) -> float:
    """Intersection over union, which is the same in pixels and in fractions."""
    shared = shared_area(one, other)
    return shared and shared / (area(one) + area(other) - shared)
