"""Reading named boundaries from GeoJSON, KML and KMZ files."""

import codecs
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from mlcore.limits import MB
from webapp.fields.boundaries import boundary_of

MAX_FILE_BYTES = 10 * MB
MAX_SHAPES = 20_000
MAX_DEPTH = 100
MAX_ELEMENTS = 500_000
NAME_KEYS = ["name", "fieldname", "field", "title", "label", "plot", "parcel", "block", "fieldid", "id"]
# WGS 84 and the national systems in degrees that lie within a few metres of it: ETRS89, NAD83, GDA94,
# GDA2020, CGCS2000, SIRGAS 2000, NZGD2000, RGF93, JGD2000 and JGD2011.
DEGREE_SYSTEMS = re.compile(
    r"(CRS:?84|WGS ?84|\b(4326|4979|4258|4269|4283|7844|4490|4674|4167|4171|4612|6668))$", re.IGNORECASE
)

Feature = tuple[dict[str, Any], Any]


@dataclass(frozen=True)
class Outline:
    name: str
    boundary: dict[str, Any] | None
    """None for a pin or a path."""


def read_outlines(file: IO[bytes]) -> list[Outline]:
    """The file's content decides its format. One bad boundary refuses the whole file."""
    content = file.read(MAX_FILE_BYTES + 1)
    _check_size(len(content))
    outlines: list[Outline] = []
    for properties, geometry in _features_in(content):
        if len(outlines) == MAX_SHAPES:
            raise Refusal(_("The file holds over %d shapes. Export only the fields.") % MAX_SHAPES)
        name = name_in(properties)
        try:
            outlines.append(Outline(name, boundary_of(geometry) if geometry else None))
        except Refusal as refusal:
            raise Refusal(f"{name[:100] or _('Shape %d') % (len(outlines) + 1)}: {refusal}") from None
    if not any(outline.boundary for outline in outlines):
        raise Refusal(_("The file holds no polygon. Draw each field as a polygon, not as a pin or a path."))
    return outlines


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Refusal(_("The file is over the size limit of %d MB.") % (MAX_FILE_BYTES // MB))


def _features_in(content: bytes) -> Iterator[Feature]:
    if content.startswith(b"PK"):
        for document in _kml_documents(content):
            yield from _kml_features(document)
    # A byte-order mark and the zeros of UTF-16 come before the first sign.
    elif content.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        yield from _kml_features(content)
    else:
        yield from _geojson_features(content)


def name_in(properties: dict[str, Any]) -> str:
    values = {
        re.sub(r"[\W_]", "", key).lower(): str(value)
        for key, value in properties.items()
        if isinstance(value, str | int | float) and str(value).strip()
    }
    name = next((values[key] for key in NAME_KEYS if key in values), "")
    return "".join(filter(str.isprintable, " ".join(name.split())))


def _geojson_features(content: bytes) -> list[Feature]:
    try:
        document = json.loads(content)
        system = ((document.get("crs") or {}).get("properties") or {}).get("name", "CRS84")
        if not DEGREE_SYSTEMS.search(system):
            raise Refusal(
                _("The coordinates are projected or on another datum (%s). Save them in WGS 84 (EPSG:4326).")
                % ascii(system[:60])
            )
        kind = document["type"]
        features = document["features"] if kind == "FeatureCollection" else [document]
        return [
            ({"id": feature.get("id"), **(feature.get("properties") or {})}, feature.get("geometry", feature))
            for feature in features
        ]
    except UnicodeDecodeError:
        raise Refusal(_("This is not KML, KMZ or GeoJSON saved as UTF-8.")) from None
    except json.JSONDecodeError as error:
        raise Refusal(
            _("This is not GeoJSON, KML or KMZ, or is damaged at line %d.") % error.lineno
        ) from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise Refusal(_("This JSON file is not GeoJSON. Export the layer as GeoJSON.")) from None


def _kml_documents(content: bytes) -> list[bytes]:
    """A KMZ's main document may only link to the layers beside it, so all are read."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(".kml") and not member.filename.startswith("__MACOSX/")
            ]
            if not members:
                raise Refusal(_("The archive holds no KML file. Export a shapefile as GeoJSON or KML first."))
            if any(
                member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members
            ):
                raise zipfile.BadZipFile
            _check_size(sum(member.file_size for member in members))
            return [archive.open(member).read(member.file_size) for member in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise Refusal(_("The KMZ file is damaged, cut short or protected by a password.")) from None


def _kml_features(content: bytes) -> Iterator[Feature]:
    depth = 0
    document = io.BytesIO(content.removeprefix(codecs.BOM_UTF8).lstrip())
    try:
        for count, (event, element) in enumerate(iterparse(document, ("start", "end"))):
            depth += 1 if event == "start" else -1
            if depth > MAX_DEPTH or count > 2 * MAX_ELEMENTS:
                raise Refusal(_("The KML file has too many elements or levels. Export only the fields."))
            if event == "end" and element.tag.rpartition("}")[2] == "Placemark":
                yield _placemark_feature(element)
                element.clear()
    except ParseError as error:
        raise Refusal(_("The KML file is damaged or cut short: %s.") % error) from None
    except DefusedXmlException:
        raise Refusal(_("The KML file declares XML entities, which are not read.")) from None
    except (ValueError, LookupError):
        raise Refusal(_("The KML file's encoding cannot be read. Save it as UTF-8.")) from None


def _placemark_feature(placemark: Element) -> Feature:
    properties = {data.get("name", ""): data.text for data in placemark.iterfind(".//{*}SimpleData")}
    properties |= {
        data.get("name", ""): data.findtext("{*}value") for data in placemark.iterfind(".//{*}Data")
    }
    if name := placemark.findtext("{*}name"):
        properties["name"] = name
    polygons = [
        [
            _kml_positions(ring.text or "")
            for side in ("outer", "inner")
            for ring in polygon.iterfind(f"{{*}}{side}BoundaryIs/{{*}}LinearRing/{{*}}coordinates")
        ]
        for polygon in placemark.iterfind(".//{*}Polygon")
    ]
    return properties, {"type": "MultiPolygon", "coordinates": polygons}


def _kml_positions(text: str) -> list[list[str]]:
    """Google Earth puts up with spaces around the commas, so files have them."""
    closed_up = ",".join(part.strip() for part in text.split(","))
    return [position.split(",") for position in closed_up.split()]
