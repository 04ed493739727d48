"""Background removal: GrabCut finds the leaf, and its holes are filled so that lesions stay."""

import cv2
import numpy as np
from scipy import ndimage

SOURCE_SIDE = 256
MASK_SIDE = 80
CACHE_KEY = f"grabcut-{MASK_SIDE}-v1"
SMALLEST_SHARE = 0.02
GREEN_MARGIN = 8
MOST_LOST_FOLIAGE = 0.05


def leaf_mask(photo: np.ndarray) -> np.ndarray:
    """True on the leaf, as a MASK_SIDE square over the whole photo; true throughout where none stands out."""
    pixels = cv2.resize(photo, (MASK_SIDE, MASK_SIDE), interpolation=cv2.INTER_AREA)
    guess = _first_guess(pixels)
    cv2.setRNGSeed(0)
    cv2.grabCut(pixels, guess, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    leaf = guess == cv2.GC_PR_FGD
    # Closing turns a lesion on the leaf's edge into a hole; the margin covers the mask's coarseness.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    closed = cv2.morphologyEx(leaf.view(np.uint8), cv2.MORPH_CLOSE, disc)
    kept = ndimage.binary_dilation(ndimage.binary_fill_holes(closed))
    red, green, blue = pixels.astype(int).transpose(2, 0, 1)
    foliage = green > np.maximum(red, blue) + GREEN_MARGIN
    # Among other leaves GrabCut picks a patch at random, and the lesion would go with the rest.
    if leaf.mean() < SMALLEST_SHARE or (foliage & ~kept).sum() > MOST_LOST_FOLIAGE * kept.sum():
        return np.ones_like(leaf)
    return kept


def _first_guess(pixels: np.ndarray) -> np.ndarray:
    """The centre and whatever is unlike the border are probably leaf; the rest of the border is not."""
    border = np.pad(np.zeros((MASK_SIDE - 2, MASK_SIDE - 2), bool), 1, constant_values=True)
    distance = np.abs(pixels - np.median(pixels[border], axis=0)).max(axis=2).astype(np.uint8)
    unlike = distance > cv2.threshold(distance, 0, 1, cv2.THRESH_OTSU)[0]
    guess = np.where(unlike & ~border, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    guess[border & ~unlike] = cv2.GC_BGD
    centre = slice(3 * MASK_SIDE // 8, 5 * MASK_SIDE // 8)
    guess[centre, centre] = cv2.GC_PR_FGD
    return guess


def apply_mask(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    cover = cv2.resize(mask.astype(np.float32), pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    return (pixels * cover[..., None]).round().astype(np.uint8)


def pack(mask: np.ndarray) -> bytes:
    return np.packbits(mask).tobytes()


def unpack(packed: bytes) -> np.ndarray:
    return np.unpackbits(np.frombuffer(packed, np.uint8)).reshape(MASK_SIDE, MASK_SIDE).astype(bool)
