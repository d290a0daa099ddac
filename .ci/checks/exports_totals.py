"""Fails unless the events and the counters of each format add up to the report's totals."""

import json
import sys
from pathlib import Path

import duckdb

FIGURES = ["impressions", "clicks", "views", "addToCarts", "orders", "units", "revenue"]
QUERIES = {
    "events": """
        select count_if(type = 'impression'), count_if(type = 'click'), count_if(type = 'view'),
               count_if(type = 'add_to_cart'), sum(orders), sum(quantity) filter (orders is not null),
               round(100 * sum(revenue))
        from '{file}'""",
    "engagement": """
        select sum(impressions), sum(clicks), sum(views), sum(add_to_carts), sum(orders), sum(units),
               round(100 * sum(revenue))
        from '{file}' where context = 'all'""",
}

folder = Path(sys.argv[1])
totals = json.loads((folder / "report.json").read_text())["totals"]
expected: list[int] = [int(totals[name]) for name in FIGURES]
assert all(expected), expected
for extension in ["csv", "jsonl", "parquet"]:
    for table, query in QUERIES.items():
        found = [int(figure) for figure in duckdb.sql(query.format(file=folder / f"{table}.{extension}")).fetchall()[0]]
        assert found == expected, f"{table}.{extension} gives {found}, and the report {expected}"
    joined = f"from '{folder}/profiles.{extension}' semi join '{folder}/events.{extension}' using (shopper)"
    assert duckdb.sql(f"select count(*) {joined}").fetchall()[0][0] > 0, "no profile has an event"
print(dict(zip(FIGURES, expected)), "ok")
