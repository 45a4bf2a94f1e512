"""Still images."""

import warnings
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from actionrec.arrays import Array
from actionrec.errors import MediaError

MAX_PIXELS = 160_000_000
FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM")
_TOO_LARGE = f"the image is larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def read_image(file: BinaryIO, mode: str, *, rows: int) -> Array:
    """The upright image as uint8 in mode L or RGB. A JPEG may come reduced, to no less than `rows`."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise MediaError(_TOO_LARGE)
            if opened.format == "WEBP" and getattr(opened, "is_animated", False):
                raise MediaError("an animated WebP; save it as MP4 or GIF")
            opened.draft(mode, (rows, rows))
            ImageOps.exif_transpose(opened, in_place=True)
            return np.asarray(_opaque(_eight_bit(opened)).convert(mode))
    except Image.DecompressionBombError as error:
        raise MediaError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise MediaError("a damaged image: its header can't be read") from error
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        raise MediaError(f"a damaged image: {error}") from error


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
