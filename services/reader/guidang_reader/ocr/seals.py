"""Takes the red seal off a page, since it lies over the issuer and the date."""

import numpy as np
from PIL import Image

_REDNESS = 40
_LEAST_RED_PIXELS = 3
# As a share of the page's width. A seal is about 40 mm across, and a masthead at most 22 mm high.
_LEAST_SEAL_HEIGHT = 0.12


def without_seals(picture: Image.Image) -> Image.Image:
    """Red ink is as light as paper in the red channel. A masthead is red too, and is kept."""
    pixels = np.array(picture)
    red = pixels[:, :, 0].astype(np.int16) - pixels[:, :, 1] > _REDNESS
    inked_rows = red.sum(axis=1) >= _LEAST_RED_PIXELS
    edges = np.flatnonzero(np.diff(inked_rows, prepend=False, append=False))
    for top, bottom in edges.reshape(-1, 2):
        width = np.ptp(np.flatnonzero(red[top:bottom].any(axis=0)))
        is_joint_masthead = top < picture.height / 3 and width > 2 * (bottom - top)
        if bottom - top > _LEAST_SEAL_HEIGHT * picture.width and not is_joint_masthead:
            band = pixels[top:bottom]
            # What is left of the ink is levelled with the paper.
            paper = np.median(band[::4, ::4], axis=(0, 1))
            light = np.minimum(band[:, :, :1] / max(0.8 * paper[0], 1), 1)
            band[:] = light * paper
    return Image.fromarray(pixels)
