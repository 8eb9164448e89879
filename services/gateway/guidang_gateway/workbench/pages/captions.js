// How a record is named in a list.

import { h } from "./dom.js";
import { periodName } from "./session.js";
import { STATUSES, t } from "./words.js";

export function placeOf({ source, source_id }) {
  const line = source?.row && t(`第 ${source.row} 行`, `row ${source.row}`);
  return [source?.file, source?.sheet, line].filter(Boolean).join(" · ") || source_id || "";
}

export const captionOf = (record) =>
  record.fields.title ?? record.fields.doc_number ?? (placeOf(record) || t("（无题名）", "(no title)"));

export const factsOf = ({ archival_code, fields }) =>
  [archival_code, fields.doc_number, fields.author, fields.date].filter(Boolean).join("　");

export const labelsOf = (record) => [
  h("span.tag", record.category?.name ?? STATUSES.failed),
  record.retention && h("span.tag", periodName(record.retention.period)),
];
