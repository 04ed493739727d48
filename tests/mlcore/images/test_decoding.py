import base64
import io
import struct
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from mlcore import PhotoError, limits, read_photo
from mlcore.errors import Refusal
from mlcore.images import decoding
from mlcore.synthetic import draw_leaf
from tests.fixtures.archives import encoded

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")

LEAF = draw_leaf("rust", 1, 96).crop((0, 12, 96, 84))
JPEG_LOSS = 9
WRITABLE = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF"]
FILES = {kind: encoded(LEAF, kind) for kind in WRITABLE}
# Synthetic: 64 x 32, red on the left and blue on the right, stored on its side with a turn to make.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAchtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAA"
    "ADRpbG9jAAAAAERAAAIAAQAAAAAB7AABAAAAAAAAAHwAAgAAAAACaAABAAAAAAAAACQAAAA4aWluZgAAAAAAAgAAABVpbmZlAgAA"
    "AAABAABodmMxAAAAABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAABB2lwcnAAAADmaXBjbwAAAHZodmNDAQNwAAAA"
    "kAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQAqQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbq"
    "5Ka5uAhoMCAAAAMDIAAAAwAhYgABAAZEAcFzwIkAAAATY29scm5jbHgAAQANAAaAAAAAFGlzcGUAAAAAAAAAQAAAAEAAAAAoY2xh"
    "cAAAACAAAAABAAAAQAAAAAH////gAAAAAgAAAAAAAAACAAAAEHBpeGkAAAAAAwgICAAAAAlpcm90AwAAABlpcG1hAAAAAAAAAAEA"
    "AQaBAgMFhIYAAAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAAKhtZGF0AAAAeCgBrwngOSMkv//9WO/e/4wGf/9oNq1XXLj+tgz/"
    "/qSwN/8go7lr6Y2+Svh3oivpY55edbEBHk53n95h0RaV0q/Za+VQPUBy6ZW+AxA6y14fFedtffTlVl9eAKrC5qixo37acUsiS5Sm"
    "CSvRovIUG5VH2TfdPPcnvgAAAAZFeGlmAABNTQAqAAAACAABARIAAwAAAAEABgAAAAAAAA=="
)


def read(content, **options):
    return read_photo(io.BytesIO(content), **options)


def difference(first, second):
    assert first.size == second.size
    return np.abs(np.asarray(first, int) - np.asarray(second, int)).mean()


def tagged(ifd, tags):
    exif = Image.Exif()
    exif[ifd] = tags
    return read(encoded(LEAF, exif=exif))


@pytest.mark.parametrize("kind", WRITABLE)
def test_content_decides_the_format(tmp_path, kind):
    (tmp_path / "叶 (1).txt").write_bytes(FILES[kind])
    photo = read_photo(tmp_path / "叶 (1).txt")
    assert (photo.format, photo.image.mode) == (kind, "RGB")
    assert difference(photo.image, LEAF) < JPEG_LOSS


def test_heic_is_turned_once():
    photo = read(HEIC)
    assert (photo.format, photo.width, photo.height) == ("HEIF", 64, 32)
    assert photo.image.getpixel((8, 16)) == pytest.approx((255, 0, 0), abs=20)
    assert photo.image.getpixel((56, 16)) == pytest.approx((0, 0, 255), abs=20)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_photos_come_upright_and_without_metadata(kind, orientation):
    stored = LEAF.copy()
    stored.getexif()[Base.Orientation] = {6: 8, 8: 6}.get(orientation, orientation)
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    photo = read(encoded(ImageOps.exif_transpose(stored), kind, exif=exif, speed=10))
    assert (photo.width, photo.height) == LEAF.size
    assert difference(photo.image, LEAF) < JPEG_LOSS
    assert not photo.image.getexif() and not photo.image.info


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_becomes_white(mode):
    image = Image.new("RGBA", (8, 8), (0, 0, 0, 0))
    image.putpixel((1, 1), (0, 0, 0, 255))
    pixels = read(encoded(image.convert(mode), "PNG")).image
    assert (pixels.getpixel((0, 0)), pixels.getpixel((1, 1))) == ((255, 255, 255), (0, 0, 0))


@pytest.mark.parametrize(
    ("kind", "dtype", "white"),
    [("PNG", "<u2", 65535), ("TIFF", ">u2", 65535), ("TIFF", "f4", 1), ("TIFF", "i4", 65535)],
)
def test_deep_grey_keeps_its_tones(kind, dtype, white):
    deep = Image.fromarray((np.asarray(LEAF.convert("L")) / 255 * white).astype(dtype))
    assert difference(read(encoded(deep, kind)).image, LEAF.convert("L").convert("RGB")) < 1


def test_cmyk_and_trailing_video():
    assert difference(read(encoded(LEAF.convert("CMYK"))).image, LEAF) < JPEG_LOSS
    assert difference(read(FILES["JPEG"] + b"\0\0\0\x18ftypmp42" + bytes(500)).image, LEAF) < JPEG_LOSS


def test_colour_profile_is_applied_and_a_broken_one_ignored():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = profile.replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")
    red = Image.new("RGB", (4, 4), (200, 0, 0))
    assert read(encoded(red, "PNG", icc_profile=red_for_blue)).image.getpixel((0, 0)) == pytest.approx(
        (0, 0, 200), abs=3
    )
    assert read(encoded(red, "PNG", icc_profile=b"broken")).image.getpixel((0, 0)) == (200, 0, 0)


def test_an_editors_long_history_is_no_damage():
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", "x" * 2_000_000, zip=True)
    assert read(encoded(LEAF, "PNG", pnginfo=notes)).width == LEAF.width


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_reducing_changes_neither_the_picture_nor_the_stated_size(kind):
    content = encoded(draw_leaf("leaf_spot", 2, 200).resize((1001, 753)), kind)
    whole = read(content).image.resize((64, 48))
    for side in (64, 100, 180):
        photo = read(content, side=side)
        assert side <= min(photo.image.size) < 753
        assert (photo.width, photo.height) == (1001, 753)
        assert difference(photo.image.resize((64, 48)), whole) < 1


@pytest.mark.parametrize(
    ("time", "offset", "expected"),
    [
        ("2026:02:14 09:30:00", "-03:00", "2026-02-14T09:30:00-03:00"),
        ("2026:02:14 09:30:00\0", "   :  ", "2026-02-14T09:30:00"),
        ("0000:00:00 00:00:00", "", None),
        ("1970:01:01 00:00:12", "", None),
        ("2026:02:31 09:30:00", "", None),
    ],
)
def test_time_taken(time, offset, expected):
    moment = tagged(IFD.Exif, {Base.DateTimeOriginal: time, Base.OffsetTimeOriginal: offset}).taken_at
    assert (moment and moment.isoformat()) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, (-33.5, -70.75)),
        ({GPS.GPSLatitude: (0, 0, 0), GPS.GPSLongitudeRef: "E"}, (0, 70.75)),
        ({GPS.GPSLatitude: (0, 0, 0), GPS.GPSLongitude: (0, 0, 0)}, (None, None)),
        ({GPS.GPSLatitude: (IFDRational(0, 0),) * 3}, (None, None)),
        ({GPS.GPSLatitude: (95, 0, 0)}, (None, None)),
        ({GPS.GPSLatitudeRef: ""}, (None, None)),
        ({GPS.GPSStatus: "V"}, (None, None)),
    ],
)
def test_position(change, expected):
    place = {
        GPS.GPSLatitudeRef: "S",
        GPS.GPSLatitude: (33, 30, 0),
        GPS.GPSLongitudeRef: "W",
        GPS.GPSLongitude: (70, 45, 0),
    }
    photo = tagged(IFD.GPSInfo, place | change)
    assert (photo.latitude, photo.longitude) == expected


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + FILES["PNG"][24:29]
    return FILES["PNG"][:12] + header + struct.pack(">I", zlib.crc32(header)) + FILES["PNG"][33:]


REFUSED = {
    "empty": (b"", "empty"),
    "page": (b"<!doctype html><title>404</title>", "not a photo"),
    "prose": (b"BMI of the growers, by farm and year", "not a photo"),
    "postscript": (encoded(LEAF, "EPS"), "not a photo"),
    "raw": (encoded(LEAF, "TIFF", tiffinfo={Base.DNGVersion: b"\1\4\0\0"}), "raw data"),
    "large": (png_claiming(20_000, 20_000), "over the size limit"),
    "huge": (png_claiming(90_000, 90_000), "over the size limit"),
    "thread": (png_claiming(1, 200_000_000), "over the size limit"),
    "half-heic": (HEIC[:-20], "cut short"),
    **{f"half-{kind}": (content[: len(content) // 2], "cut short") for kind, content in FILES.items()},
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_name_the_cause(case):
    content, cause = REFUSED[case]
    with pytest.raises(PhotoError, match=cause):
        read(content)


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(PhotoError, match="cannot be read"):
        read_photo(tmp_path / "missing.jpg")
    with pytest.raises(PhotoError, match="folder"):
        read_photo(tmp_path)


def test_limits_can_be_set(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PHOTO_BYTES", 100)
    with pytest.raises(PhotoError, match="over the size limit"):
        read(FILES["JPEG"])
    monkeypatch.setenv("LEAFSCOUT_MAX_PHOTO_MB", "5")
    assert limits.setting("PHOTO_MB", 200) == 5
    monkeypatch.setenv("LEAFSCOUT_MAX_PHOTO_MB", "lots")
    with pytest.raises(Refusal, match="LEAFSCOUT_MAX_PHOTO_MB"):
        limits.setting("PHOTO_MB", 200)


def test_a_very_large_photo_waits_its_turn_and_small_ones_do_not(monkeypatch):
    waiting, lock = threading.Event(), threading.Lock()

    class Watched:
        def __enter__(self):
            waiting.set()
            lock.acquire()

        def __exit__(self, *_):
            lock.release()

    monkeypatch.setattr(decoding, "VERY_LARGE_PIXELS", 1000)
    monkeypatch.setattr(decoding, "one_very_large_photo", Watched())
    with ThreadPoolExecutor(1) as pool:
        with lock:
            large = pool.submit(read, FILES["PNG"])
            assert waiting.wait(60)
            assert read(encoded(LEAF.resize((20, 20)))).width == 20
            assert not large.done()
        assert large.result().width == LEAF.width


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from([*FILES.values(), HEIC]),
    st.dictionaries(st.integers(0, 400), st.integers(0, 255), max_size=4),
)
def test_damage_gives_a_photo_or_a_refusal(content, damage):
    damaged = bytes(damage.get(at, byte) for at, byte in enumerate(content[:401])) + content[401:]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "MAX_PHOTO_PIXELS", 1_000_000)
        try:
            assert read(damaged).image.mode == "RGB"
        except PhotoError as error:
            assert str(error).startswith("The ")


@pytest.mark.parametrize("share", [0.3, 0.7, 0.999])
def test_a_tiled_heic_is_refused_when_cut_and_read_with_a_trailer(share):
    Image.effect_noise((256, 256), 40).convert("RGB").save(file := io.BytesIO(), "HEIF", tile_size=64)
    content = file.getvalue()
    assert read(content + b"Image_UTC_Data").width == 256
    with pytest.raises(PhotoError, match="cut short"):
        read(content[: int(share * len(content))])
