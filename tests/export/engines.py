"""engines.py duckdb|spark SQL_FOLDER REPORT.json: run among the tables, it compares the answers."""

import json
import math
import os
import sys
from pathlib import Path


def start_duckdb():
    import duckdb

    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    return lambda statement: database.execute(statement).fetchall()


def start_spark():
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["SPARK_LOCAL_HOSTNAME"] = "localhost"
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.sql.shuffle.partitions": 2,
    }
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    return lambda statement: [tuple(row) for row in spark.sql(statement).collect()]


def main(engine, sql_folder, report_path):
    execute = {"duckdb": start_duckdb, "spark": start_spark}[engine]()

    def run(name):
        statements = Path(sql_folder, f"{name}.sql").read_text().split(";")[:-1]
        return [execute(statement) for statement in statements][-1]

    report = json.loads(Path(report_path).read_text())
    run(f"views-{engine}")

    keys = ("name", "kernel_id", "count", "timed", "total_ns")
    kernels = [tuple(kernel[key] for key in keys) for kernel in report["kernels"]]
    assert len(kernels) >= 2
    assert (found := run("top-kernels")) == kernels, f"{found} is not {kernels}"
    estimated = sum(bool(kernel["estimated"]) for kernel in report["kernels"])
    print(f"ok: {engine}: the totals of {len(kernels)} kernels, {estimated} of them estimated")

    steps = [step for step in report["steps"] if step.get("straggler")]
    late = [(s["step"], s["straggler"]["rank"]) for s in steps]
    assert len({rank for _, rank in late}) >= 2
    found = run("stragglers")
    assert [row[:2] for row in found] == late, f"{found} is not {late}"
    # The report also counts waits outside the one range that the query goes by.
    for (_, _, lost_ns), step in zip(found, steps, strict=True):
        assert math.isclose(lost_ns, step["straggler"]["lost_ns"], rel_tol=0.25), (lost_ns, step)
    print(f"ok: {engine}: the stragglers of {len(late)} steps")


if __name__ == "__main__":
    main(*sys.argv[1:])
