// Saves all of a query's rows in a file, as the server formats them.
import { saveFile } from "./dom.js";

const FORMATS = [
  { title: "CSV", format: "CSVWithNames", extension: "csv" },
  { title: "TSV", format: "TabSeparatedWithNames", extension: "tsv" },
  { title: "JSON", format: "JSON", extension: "json" },
  { title: "JSON lines", format: "JSONEachRow", extension: "jsonl" },
  { title: "Parquet", format: "Parquet", extension: "parquet" },
  { title: "Arrow", format: "Arrow", extension: "arrow" },
];

export const formatOptions = () => FORMATS.map(({ title, format }) => new Option(title, format));

/** Nothing is saved unless the whole result arrives. A FORMAT in `sql` wins over `wanted`. */
export async function download(runner, sql, wanted) {
  const pieces = [];
  await runner.stream(sql, { default_format: wanted }, (piece) => pieces.push(new Blob([piece])));
  const written = runner.execution.format;
  const extension = FORMATS.find(({ format }) => format === written)?.extension ?? written.toLowerCase();
  saveFile(`result.${extension}`, new Blob(pieces));
}
