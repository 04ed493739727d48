"""Background removal: GrabCut finds the leaf, and its holes are filled so that lesions stay."""

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage

MASK_SIDE = 80
CACHE_KEY = f"grabcut-{MASK_SIDE}-v1"
SMALLEST_SHARE = 0.02


def leaf_mask(image: Image.Image) -> np.ndarray:
    """True on the leaf, as a MASK_SIDE square over the whole photo; true throughout where none stands out."""
    pixels = np.array(image.resize((MASK_SIDE, MASK_SIDE), Image.Resampling.BILINEAR))
    guess = np.full((MASK_SIDE, MASK_SIDE), cv2.GC_PR_BGD, np.uint8)
    # A leaf may touch the frame, so only the corners are certain to be background.
    guess[2:-2, 2:-2] = cv2.GC_PR_FGD
    guess[np.ix_([0, 1, -2, -1], [0, 1, -2, -1])] = cv2.GC_BGD
    cv2.setRNGSeed(0)
    cv2.grabCut(pixels, guess, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    leaf = guess == cv2.GC_PR_FGD
    if leaf.mean() < SMALLEST_SHARE:
        return np.ones_like(leaf)
    # Closing first turns a lesion on the leaf's edge into a hole.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    return ndimage.binary_fill_holes(cv2.morphologyEx(leaf.view(np.uint8), cv2.MORPH_CLOSE, disc))


def apply_mask(image: Image.Image, mask: np.ndarray) -> Image.Image:
    cover = Image.fromarray(mask.astype(np.uint8) * 255).resize(image.size, Image.Resampling.BILINEAR)
    return Image.composite(image, Image.new("RGB", image.size), cover)


def pack(mask: np.ndarray) -> np.ndarray:
    """The mask as a vector that the embedding cache can keep; float16 holds every byte exactly."""
    return np.packbits(mask).astype(np.float16)


def unpack(vector: np.ndarray) -> np.ndarray:
    return np.unpackbits(vector.astype(np.uint8)).reshape(MASK_SIDE, MASK_SIDE).astype(bool)
