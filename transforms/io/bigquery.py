"""Beam's loads into BigQuery, made safe to run twice. Importing this needs the ``gcp`` extra."""

from typing import Any

import apache_beam as beam
from apache_beam.io.gcp.bigquery_file_loads import BigQueryBatchFileLoads


class LoadOnce(BigQueryBatchFileLoads):
    """Appends rows by a load job that is named after ``run_id``.

    BigQuery refuses a second job of one name, and Beam then waits for the first. But Beam draws
    the name at random while the pipeline runs, so a restarted pipeline would load its rows again.
    """

    def __init__(self, table: str, schema: dict[str, Any], run_id: str) -> None:
        super().__init__(
            table,
            schema=schema,
            write_disposition=beam.io.BigQueryDisposition.WRITE_APPEND,
            # A table that an earlier release made lacks the newer columns.
            additional_bq_parameters={"schemaUpdateOptions": ["ALLOW_FIELD_ADDITION"]},
        )
        self.run_id = run_id

    def _load_data(self, in_parts: Any, whole: Any, _random_name: Any, *others: Any) -> Any:
        name = whole.pipeline | "NameLoadJob" >> beam.Create([f"samehand_{self.run_id}"])
        return super()._load_data(in_parts, whole, beam.pvalue.AsSingleton(name), *others)
