"""A Darwin Core Archive of occurrences, for GBIF and herbaria."""

import zipfile
from collections.abc import Callable
from typing import IO

from leafcam.journal.database import Journal
from leafcam.journal.exports.rows import Row, rows_of

TERMS: dict[str, Callable[[Row], object]] = {
    "occurrenceID": lambda row: row.id,
    "basisOfRecord": lambda row: "MachineObservation" if row.review == "unreviewed" else "HumanObservation",
    "eventDate": lambda row: row.trusted_time,
    "scientificName": lambda row: row.scientific_name or "Plantae",
    "kingdom": lambda _: "Plantae",
    "vernacularName": lambda row: row.plant,
    "decimalLatitude": lambda row: row.latitude,
    "decimalLongitude": lambda row: row.longitude,
    "geodeticDatum": lambda row: row.place_source and "EPSG:4326",
    "coordinateUncertaintyInMeters": lambda row: row.accuracy_m,
    "identificationVerificationStatus": lambda row: row.review,
    "identificationRemarks": lambda row: row.provenance,
    "occurrenceRemarks": lambda row: row.remarks,
}
FIELDS = "\n".join(
    f'    <field index="{at}" term="http://rs.tdwg.org/dwc/terms/{term}"/>' for at, term in enumerate(TERMS)
)
META = rf"""<?xml version="1.0" encoding="UTF-8"?>
<archive xmlns="http://rs.tdwg.org/dwc/text/" metadata="eml.xml">
  <core rowType="http://rs.tdwg.org/dwc/terms/Occurrence" encoding="UTF-8" ignoreHeaderLines="1"
        fieldsTerminatedBy="\t" linesTerminatedBy="\n" fieldsEnclosedBy="">
    <files><location>occurrence.txt</location></files>
    <id index="0"/>
{FIELDS}
  </core>
</archive>
"""
EML = """<?xml version="1.0" encoding="UTF-8"?>
<eml:eml xmlns:eml="eml://ecoinformatics.org/eml-2.1.1" packageId="leafcam-journal" system="leafcam">
  <dataset>
    <title>Plant observations recorded with leafcam</title>
    <creator><positionName>Observer</positionName></creator>
    <contact><positionName>Observer</positionName></contact>
  </dataset>
</eml:eml>
"""


def write_darwin_core(journal: Journal, file: IO[bytes]) -> int:
    count = 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("meta.xml", META)
        archive.writestr("eml.xml", EML)
        with archive.open("occurrence.txt", "w") as table:
            table.write(_line(list(TERMS)))
            # A photo that nobody named may show no plant at all, so it is no occurrence.
            for row in (row for row in rows_of(journal) if row.plant):
                table.write(_line([value(row) for value in TERMS.values()]))
                count += 1
    return count


def _line(cells: list[object]) -> bytes:
    texts = ("" if cell is None else " ".join(str(cell).split()) for cell in cells)
    return ("\t".join(texts) + "\n").encode(errors="replace")
