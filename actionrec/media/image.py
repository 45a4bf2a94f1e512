"""Still images."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from actionrec.arrays import Array
from actionrec.errors import MediaError
from actionrec.media.frame import HEIGHT, Reduced
from actionrec.media.geometry import Size, cut_out
from actionrec.media.gray import Reducer

MAX_PIXELS = 160_000_000
FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM")
_TOO_LARGE = f"the image is larger than the limit of {MAX_PIXELS // 10**6} megapixels"
_CROP_ROWS = 720  # a person a third as tall as the photo still fills a network's input


class Still:
    """An image file's bytes, decoded only when asked, and only as finely as needed."""

    def __init__(self, data: bytes, reducer: Reducer) -> None:
        self._data, self._reducer = data, reducer
        self._size: Size | None = None

    @property
    def size(self) -> Size:
        if self._size is None:
            _ = self.rgb  # some formats tell their orientation only after their pixels
        assert self._size
        return self._size

    def reduce(self) -> Reduced:
        return self._reducer.prepare(self.read("L", rows=4 * HEIGHT))()

    def crop(self, to_picture: Array, size: Size) -> Array:
        return cut_out(self.rgb, self.size, to_picture, size)

    def read(self, mode: str, *, rows: int) -> Array:
        """The upright image as uint8 in mode L or RGB. A JPEG may come reduced, to no less than `rows`."""
        with _opened(self._data) as image:
            width, height = image.size
            image.draft(mode, (rows, rows))
            stored = image.size
            ImageOps.exif_transpose(image, in_place=True)
            self._size = (width, height) if image.size == stored else (height, width)
            return np.asarray(_opaque(_eight_bit(image)).convert(mode))

    @cached_property
    def rgb(self) -> Array:
        return self.read("RGB", rows=_CROP_ROWS)


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    formats: tuple[str, ...] = FORMATS
    if data[4:8] == b"ftyp":
        from pillow_heif import register_heif_opener  # its import would slow every other image

        register_heif_opener()
        formats = ("AVIF", "HEIF")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(BytesIO(data), formats=formats) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise MediaError(_TOO_LARGE)
            yield opened
    except Image.DecompressionBombError as error:
        raise MediaError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise MediaError("a damaged image: its header can't be read") from error
    except (OSError, ValueError, SyntaxError, TypeError, EOFError, RuntimeError) as error:
        raise MediaError(f"a damaged image: {str(error).strip()}") from error


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would clip deep gray images. Many hold only 10 or 12 bits, so scale by what is used."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.array(image, np.float32), posinf=0).clip(0)
    peak = max(float(values.max()), 1)
    values *= 255 / (1 if peak == 1 else 2 ** (2 * np.ceil(np.log2(peak + 1) / 2)) - 1)
    return Image.fromarray(values.round().astype(np.uint8))


def _opaque(image: Image.Image) -> Image.Image:
    """What lies under transparent pixels is arbitrary, so show them as white."""
    if not image.has_transparency_data:
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
