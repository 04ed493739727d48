import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcore.errors import Refusal
from tests.fixtures.records import ring, square
from webapp.fields import boundary_files
from webapp.fields.boundaries import hectares
from webapp.fields.boundary_files import Outline, read_outlines

HOLE = ring(32.002, 1.002, 0.005)
WITH_HOLE = {"type": "Polygon", "coordinates": [ring(), HOLE]}


def read(content):
    return read_outlines(io.BytesIO(content if isinstance(content, bytes) else content.encode()))


def geojson(geometry, crs=None, **properties):
    document = {
        "type": "FeatureCollection",
        "features": [{"type": "Feature", "properties": properties or None, "geometry": geometry}],
        "crs": crs and {"type": "name", "properties": {"name": crs}},
    }
    return json.dumps(document, ensure_ascii=False)


def polygon(outer, *holes, position="{},{},0"):
    def side(name, corners):
        text = "\n\t".join(position.format(*corner) for corner in corners)
        return f"<{name}><LinearRing><coordinates>\n{text} </coordinates></LinearRing></{name}>"

    inner = "".join(side("innerBoundaryIs", hole) for hole in holes)
    return f"<Polygon><tessellate>1</tessellate>{side('outerBoundaryIs', outer)}{inner}</Polygon>"


def kml(*placemarks, namespace="http://www.opengis.net/kml/2.2", encoding="UTF-8"):
    body = "".join(f"<Placemark>{placemark}</Placemark>" for placemark in placemarks)
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>\n<kml xmlns="{namespace}">'
        f"<Document><name>My places</name><Folder>{body}</Folder></Document></kml>"
    )


def kmz(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


NAME = "Łąka 北"
PLACEMARK = f"<name>{NAME}</name>{polygon(ring(), HOLE)}"
RAISED = {
    "type": "Polygon",
    "coordinates": [[[*corner, 1190.5] for corner in part] for part in (ring(), HOLE)],
}
SAME_FIELD = {
    "geojson": geojson(WITH_HOLE, name=NAME),
    "qgis": geojson(
        {"type": "MultiPolygon", "coordinates": [[ring(), HOLE]]},
        "urn:ogc:def:crs:OGC:1.3:CRS84",
        id=4,
        Name=NAME,
    ),
    "etrs89": geojson(WITH_HOLE, "urn:ogc:def:crs:EPSG::4258", FIELD_NAME=NAME),
    "altitudes": geojson(RAISED, name=NAME),
    "open rings": geojson({"type": "Polygon", "coordinates": [ring()[:-1], HOLE[:-1]]}, name=NAME),
    "collection": geojson({"type": "GeometryCollection", "geometries": [WITH_HOLE]}, name=NAME),
    "one feature": json.dumps({"type": "Feature", "properties": {"name": NAME}, "geometry": WITH_HOLE}),
    "byte-order mark": geojson(WITH_HOLE, name=NAME).encode("utf-8-sig"),
    "utf-16": geojson(WITH_HOLE, name=NAME).encode("utf-16"),
    "kml": kml(PLACEMARK),
    "old kml": "\ufeff\n" + kml(PLACEMARK, namespace="http://earth.google.com/kml/2.1"),
    "kml in utf-16": kml(PLACEMARK, encoding="UTF-16").encode("utf-16"),
    "spaces": kml(f"<name><![CDATA[ {NAME}\n]]></name>{polygon(ring(), HOLE, position='{}, {} , 0')}"),
    "kml from qgis": kml(
        f'<ExtendedData><SchemaData><SimpleData name="field">{NAME}</SimpleData></SchemaData></ExtendedData>'
        f"<MultiGeometry><Point/>{polygon(ring(), HOLE)}</MultiGeometry>"
    ),
    "kmz": kmz({"doc.kml": kml(), "files/layer.kml": kml(PLACEMARK), "__MACOSX/._doc.kml": "\0"}),
}


@pytest.mark.parametrize("kind", SAME_FIELD)
def test_every_way_of_saving_a_field_reads_the_same(kind):
    assert read(SAME_FIELD[kind]) == [Outline(NAME, WITH_HOLE)]


def test_parts_stay_one_field_and_pins_have_no_boundary():
    parts = f"<name>Two</name><MultiGeometry>{polygon(ring())}{polygon(ring(33))}</MultiGeometry>"
    two, gate = read(kml(parts, "<name>Gate</name><Point><coordinates>32,1</coordinates></Point>"))
    assert two.boundary == {"type": "MultiPolygon", "coordinates": [[ring()], [ring(33)]]}
    assert gate == Outline("Gate", None)


REFUSED = [
    (geojson(square(452_000, 110_000, 90), name="Top"), "Top: .* projected"),
    (geojson(square(), "urn:ogc:def:crs:EPSG::32636"), "projected.*32636"),
    (geojson(square(30, 114)), "swapped"),
    (geojson(square(float("nan"))), "not a polygon"),
    (geojson({"type": "Polygon", "coordinates": [ring()[:2]]}), "three corners"),
    (geojson({"type": "Point", "coordinates": [32, 1]}), "no polygon"),
    (geojson(square(), name="Pré").encode("cp1252"), "UTF-8"),
    (geojson(square())[:-9], "damaged"),
    ('{"geometryType": "esriGeometryPolygon", "features": []}', "not GeoJSON"),
    ("[" * 100_000, "not GeoJSON"),
    (kml(PLACEMARK)[:-30], "cut short"),
    (kml(PLACEMARK, encoding="GB2312"), "UTF-8"),
    ('<!DOCTYPE kml [<!ENTITY a "b">]><kml>&a;</kml>', "entities"),
    ("<kml>" * 200, "levels"),
    (kmz({"fields.shp": "", "fields.dbf": ""}), "shapefile"),
    (kmz({"doc.kml": kml(PLACEMARK)})[:-40], "damaged"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


@pytest.mark.parametrize("content", [" " * 2000, kmz({"doc.kml": " " * 2000})], ids=["plain", "packed"])
def test_the_size_limit_holds_once_unpacked_too(monkeypatch, content):
    monkeypatch.setattr(boundary_files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(Refusal, match="size limit"):
        read(content)


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=4)
)


@given(st.sampled_from(["Polygon", "MultiPolygon"]), JSON)
def test_any_coordinates_give_an_area_or_a_refusal(kind, coordinates):
    try:
        [outline] = read(json.dumps({"type": kind, "coordinates": [coordinates]}))
    except Refusal as refusal:
        assert str(refusal)
    else:
        assert (hectares(outline.boundary) or 0) >= 0


def test_areas_allow_for_latitude_and_holes():
    assert hectares(square(10, 0)) == pytest.approx(123.6, rel=0.005)
    assert hectares(square(10, 60)) == pytest.approx(61.8, rel=0.005)
    assert hectares(WITH_HOLE) == pytest.approx(0.75 * hectares(square()), rel=0.001)
    assert hectares({"type": "Polygon", "coordinates": [[[0, 0], [1, 1], [1, 0], [0, 1], [0, 0]]]}) is None
