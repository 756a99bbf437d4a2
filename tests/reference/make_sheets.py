"""Writes tests/fixtures/sheets. Needs pandas, pyarrow, openpyxl and datasets."""

import datetime
import shutil
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FOLDER = Path(__file__).parents[1] / "fixtures" / "sheets"

ROWS = pd.DataFrame(
    {
        "id": [11, 12, 13],
        "text": ["Zoë left, and Zoë founded Acme.", "Acme is in Oslo.\nIt rains.", "Bo saw Oslo."],
        "head": ["Zoë", "Acme", "Bo"],
        "tail": ["Acme", "Oslo", "Oslo"],
        "relation": ["founded", "based in/near", "NA"],
        "head_id": [1, None, 3],
        "tail_id": pd.to_datetime(["2024-03-01 00:00", None, "1999-12-31 09:30"]).as_unit("ns"),
        "head_start": [0, None, 0],
        "tail_start": [26, None, 7],
    }
)
NAMES: list[list[Any]] = [
    ["Q1", "Zoë Park", ["Zoë", "Park"]],
    ["Q2", "Acme", []],
    ["Q3", "Oslo", None],
]
FACTS: list[list[Any]] = [["Q1", "founded", "Q2"], ["Q2", "based_in", "Oslo"]]
DOCUMENTS = [[7, "Zoë founded Acme."], [8, "Acme is in Oslo."]]


def write_parquet() -> None:
    index = pd.RangeIndex(11, 14, name="id")
    ROWS.drop(columns="id").set_index(index).to_parquet(FOLDER / "pandas.parquet")
    pq.write_to_dataset(
        pa.Table.from_pandas(ROWS).replace_schema_metadata(),
        FOLDER / "partitioned",
        partition_cols=["relation"],
        basename_template="part-{i}.zstd.parquet",
        compression="zstd",
        use_deprecated_int96_timestamps=True,
    )
    (FOLDER / "partitioned" / "_SUCCESS").touch()

    labels = datasets.ClassLabel(names=["based_in", "founded"])
    tagged = pd.read_csv(FOLDER.parent / "formats" / "tagged.csv").to_dict("list")
    features = datasets.Features({"sentence": datasets.Value("string"), "relation": labels})
    datasets.Dataset.from_dict(tagged, features).to_parquet(FOLDER / "datasets.parquet")
    nested = pd.read_json(FOLDER.parent / "formats" / "docred.json")
    nested.to_parquet(FOLDER / "docred.parquet", compression="gzip")

    pd.DataFrame(NAMES, columns=["id", "name", "aliases"]).to_parquet(FOLDER / "names.parquet")
    documents = pd.DataFrame(DOCUMENTS, columns=["id", "text"])
    documents["entities"] = [[{"pos": [0, 3], "id": "Q1"}, {"pos": [12, 16], "id": "Q2"}], []]
    documents.to_parquet(FOLDER / "documents.parquet", compression="lz4")


def write_bombs() -> None:
    count = 20_000_000
    one_list = pa.ListArray.from_arrays([0, count], np.zeros(count, np.int8))
    for name, column in [("list", one_list), ("rows", pa.nulls(count, pa.int8()))]:
        table = pa.table({"text": column})
        path = FOLDER / f"bomb-{name}.parquet"
        pq.write_table(table, path, row_group_size=count, max_rows_per_page=count)


def write_workbook(name: str, sheets: dict[str, list[list[Any]]]) -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(FOLDER / name)


def write_workbooks() -> None:
    header = list(ROWS.columns)
    rows = ROWS.astype(object).where(ROWS.notna(), None).to_numpy().tolist()
    bad = [4, "Bo left.", "Bo", datetime.date(2024, 3, 1), "NA"]
    write_workbook(
        "rows.xlsx",
        {
            "Notes": [["Checked in March"]],
            "First": [["Our rows"], [], header, [*rows[0], None, "a note"], [], rows[1]],
            "Old": [header, bad],
            "Second": [[None, *header], [None, *rows[2]]],
        },
    )
    write_workbook("splits.xlsx", {"train": [header, *rows], "test": [header, [], bad, rows[0]]})
    names = [[key, name, "|".join(aliases or [])] for key, name, aliases in NAMES]
    write_workbook(
        "tables.xlsx",
        {
            "names": [["ID", "Name", "Aliases"], *names],
            "documents": [["id", "text"], *DOCUMENTS],
            "relations": [
                ["relation", "description", "symmetric"],
                ["met", "{head} met {tail}.", True],
            ],
        },
    )
    write_workbook("facts.xlsx", {"Notes": [["From the register"]], "facts": [*FACTS]})


if __name__ == "__main__":
    shutil.rmtree(FOLDER / "partitioned", ignore_errors=True)
    write_parquet()
    write_bombs()
    write_workbooks()
