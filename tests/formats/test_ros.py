import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import skittish as sk

SAVED = np.array([[0, 205, 254], [254, 254, 0]], np.uint8)
OCCUPANCY = [[100, -1, 0], [0, 0, 100]]
KEYS = {
    "image": "map.png",
    "resolution": 0.05,
    "origin": "[1, 2, 0]",
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.196,
}


@pytest.fixture
def load(tmp_path):
    """Loads a ROS map with these pixels and changes to its keys. A key of None is left out."""

    def load(pixels=SAVED, name="map.png", **changes):
        if isinstance(pixels, bytes):
            (tmp_path / name).write_bytes(pixels)
        else:
            (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(tmp_path / name)
        keys = KEYS | {"image": name} | changes
        text = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
        (tmp_path / "map.yaml").write_text(text, encoding="utf-8")
        return sk.load_map(tmp_path / "map.yaml")

    return load


def row(*greys):
    return np.array([greys], np.uint8)


def palette_image():
    image = Image.fromarray(np.array([[2, 0, 1], [1, 1, 2]], np.uint8))
    image.putpalette([205] * 3 + [254] * 3 + [0] * 3)
    return image


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        *((f"{mode}.png", Image.fromarray(SAVED).convert(mode)) for mode in ("L", "LA", "RGB", "RGBA")),
        *((f"map.{suffix}", SAVED) for suffix in ("pgm", "bmp", "tif", "gif", "PNG")),
        ("palette.png", palette_image()),
        ("palette.bmp", palette_image()),
        ("16-bit.png", SAVED.astype(np.uint16) * 256 + 99),
        ("16-bit.pgm", b"P5 3 2 65535\n" + (SAVED.astype(int) * 257).astype(">u2").tobytes()),
        ("text.pgm", b"P2\r\n# a comment\r\n3 2\r\n# another\r\n255\r\n0 205 254\r\n254 254 0"),
        ("really a pgm.png", b"P5\n# CREATOR: map_saver\n3 2\n255\n" + SAVED.tobytes()),
        ("étage 二.png", SAVED),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("free_thresh", [0.196, 0.25])
def test_every_kind_of_image_gives_the_same_map(load, tmp_path, name, pixels, free_thresh):
    assert load(pixels, name, free_thresh=free_thresh).occupancy.tolist() == OCCUPANCY
    assert sk.load_map(tmp_path / name) == sk.Grid(OCCUPANCY)


@pytest.mark.parametrize(
    ("pixels", "keys", "expected"),
    [
        (row(89, 90, 205, 206), {}, [100, -1, -1, 0]),
        (row(0, 205, 254), {"negate": "true"}, [0, 100, 100]),
        (row(0, 1, 254, 255), {"occupied_thresh": 1, "free_thresh": 0}, [100, -1, -1, 0]),
        (
            row(0, 52, 128, 154, 255),
            {"mode": "Scale", "occupied_thresh": 0.9, "free_thresh": 0.1},
            [100, 87, 50, 37, 0],
        ),
        (row(0, 1, 100, 101, 255), {"mode": "RAW", "negate": 1}, [0, 1, 100, -1, -1]),
        (np.array([[True, False]]), {}, [0, 100]),
        (np.array([[[255, 0, 0], [0, 255, 0], [255, 255, 0]]], np.uint8), {}, [100, -1, 0]),  # luma, not the mean
        (np.array([[[254, 255], [254, 254], [0, 0]]], np.uint8), {}, [0, -1, -1]),
        (np.array([[[254, 255], [254, 254]]], np.uint8), {"mode": "scale"}, [0, -1]),
    ],
)
def test_modes_and_thresholds_by_hand(load, pixels, keys, expected):
    assert load(pixels, **keys).occupancy.tolist() == [expected]


def test_a_binary_pgm_may_begin_with_a_whitespace_byte_or_have_a_small_range(load):
    assert load(b"P5\n2 1\n255\n\n\xfe", "map.pgm").occupancy.tolist() == [[100, 0]]
    assert load(b"P5\n2 1\n15\n\x00\x0f", "map.pgm").occupancy.tolist() == [[100, 0]]


@pytest.mark.parametrize("image", [palette_image(), Image.fromarray(np.array([[0, 1, 65535]] * 2, np.uint16))])
def test_a_transparent_colour_is_unknown(tmp_path, image):
    image.save(tmp_path / "map.png", transparency=1)
    assert (sk.load_map(tmp_path / "map.png").unknown >= (np.asarray(image) == 1)).all()


@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        (row(0, 205, 254, 255), [100, -1, 0, 0]),
        (row(0, 205, 255), [100, -1, 0]),
        (row(0, 128, 200, 205, 205, 230, 254), [100, -1, -1, -1, -1, 0, 0]),  # a soft brush
        (row(0, 200, 205, 254), [100, -1, -1, 0]),
        (row(0, 200, 200, 205), [100, 0, 0, -1]),  # drawn with a grey floor
    ],
)
def test_retouching_frees_no_unmapped_space(load, pixels, expected):
    assert load(pixels, free_thresh=0.25).occupancy.tolist() == [expected]


def test_a_floor_of_grey_205_is_explained(load):
    with pytest.warns(sk.SkittishWarning, match="grey 205 is read as unmapped"):
        assert load(row(0, 205), free_thresh=0.25).occupancy.tolist() == [[100, -1]]


def test_a_tall_image_is_read_whole(load):
    pixels = np.random.default_rng(0).choice(np.uint8([0, 254]), (1100, 500))
    assert (load(pixels, "map.pgm").free == (pixels == 254)).all()


def test_numbers_and_keys_as_tools_and_people_write_them(load):
    grid = load(resolution=None, Resolution="'5e-2'", origin="[1e+03, -2E-5, +.5]", negate="no", robot="anything")
    assert (grid.resolution, grid.origin) == (0.05, (1000, -2e-5, 0.5))


@pytest.mark.parametrize("yaw", ["nan", "-nan", ".NaN", "-nan(ind)"])
def test_a_yaw_that_is_not_a_number_is_zero(load, yaw):
    with pytest.warns(sk.SkittishWarning, match="origin"):
        assert load(origin=f"[1, 2, {yaw}]").origin == (1, 2, 0)


@pytest.mark.parametrize("written", ["maps/map.png", "/home/robot/map.png", r"C:\maps\map.png", "./old/MAP.PNG"])
def test_an_image_that_has_moved_is_found_beside_the_yaml_file(load, written):
    with pytest.warns(sk.SkittishWarning, match="there is no image"):
        assert load(image=written).occupancy.tolist() == OCCUPANCY


def png_claiming(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b"\0")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        *(({key: None}, f"the key '{key}' is missing") for key in KEYS),
        ({"resolution": None, "resolutoin": 1}, "line 6: unknown key 'resolutoin'; did you mean 'resolution'"),
        ({"mod": "raw"}, "did you mean 'mode'"),
        ({"mode": "binary"}, "line 7, mode: expected 'trinary', 'scale' or 'raw'"),
        ({"resolution": "0,05"}, "line 2, resolution: expected a number, not '0,05'"),
        ({"resolution": 0}, "resolution: expected greater than 0"),
        ({"origin": "[1, 2]"}, r"origin: expected \[x, y, yaw\]"),
        ({"origin": "[nan, 2, 0]"}, "origin: expected a finite number"),
        ({"occupied_thresh": 65}, "occupied_thresh"),
        ({"free_thresh": 0.7}, "free_thresh 0.7 is above occupied_thresh"),
        ({"image": "gone.pgm"}, "gone.pgm: No such file"),
        ({"pixels": b"P5\n3 2\n255\n\0\0"}, "map.png: the image is damaged or cut short"),
        ({"pixels": b"%!PS-Adobe-3.0 EPSF-3.0"}, "not a PGM, PNG"),
        ({"pixels": b"P5\n99999 99999\n255\n"}, "over the limit"),
        ({"pixels": png_claiming(12_000, 12_000)}, "12000x12000 is over the limit"),
    ],
)
def test_faults_are_named(load, changes, message):
    with pytest.raises(sk.SkittishError, match=f"map.yaml: .*{message}"):
        load(**changes)
