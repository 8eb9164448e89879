// How each sheet of a batch was read, and what was passed over.

import { get } from "./api.js";
import { COLUMN_FIELDS, isAboutColumns } from "./columns.js";
import { button, h, hint, muted, pagedTable, row } from "./dom.js";
import { said } from "./messages.js";
import { changeReading, sheetName } from "./rereading.js";
import { count, t } from "./words.js";

const PAGE_ROWS = 10;

/** Nothing if the batch had no table and nothing was passed over. */
export async function sheetList(batch, signal) {
  const sheets = [];
  let cursor;
  do {
    const page = await get(`batches/${batch}/sheets`, { cursor, limit: 1000 }, signal);
    sheets.push(...page.sheets);
    cursor = page.next;
  } while (cursor);
  if (!sheets.length) return null;
  sheets.sort((one, other) => urgency(other) - urgency(one));
  const line = (sheet) => [
    sheetName(sheet),
    reading(sheet),
    h("td.number", sheet.state === "read" ? count(sheet.records) : "—"),
    h("td.number", sheet.is_table && button(t("指定列", "Map columns"), () => changeReading(batch, sheet), sheet.state === "failed" ? "primary" : "plain")),
  ];
  const header = [t("文件和工作表", "File and sheet"), t("读法", "How it was read"), h("th.number", t("条数", "Records")), ""];
  return h(".stack.sheets", h("h3", t("读取情况", "What was read")), await pagedTable(header, (from = 0) => ({
    rows: sheets.slice(from, from + PAGE_ROWS).map(line),
    next: from + PAGE_ROWS < sheets.length && from + PAGE_ROWS,
  })));
}

// What may have lost records comes first, so that it is not hidden among many good sheets.
const urgency = ({ state, warnings, is_table }) =>
  [state === "passed_over", state === "passed_over" && is_table, warnings.length > 0, state === "failed"].lastIndexOf(true);

function reading({ state, cause, columns, warnings, header_row, ...sheet }) {
  if (state === "passed_over") return [h("span.tag.doubt", t("未读取", "Passed over")), " ", said(cause)];
  if (state === "reading") return muted(t("正在读取", "Reading"));
  const named = ({ letter, header }) => [letter, header].filter(Boolean).join(" ");
  const unread = columns.filter(({ field }) => !field);
  return [
    state === "failed" && h("p.wrong", isAboutColumns(cause) ? t("表头认不出或有歧义", "Unclear columns") : said(cause)),
    row(columns.filter(({ field }) => field).map((column) => h("span.word", COLUMN_FIELDS[column.field], muted(named(column))))),
    warnings.map((warning) => h("p.warning", said(warning))),
    unread.length > 0 && hint(t("照样保存、但不用于分类的列：", "Columns that are only kept: "), unread.map(named).join(t("、", ", "))),
    columns[0]?.letter && hint(
      header_row ? t(`表头在第 ${header_row} 行。`, `The header is row ${header_row}. `) : t("没有表头。", "It has no header. "),
      rowsPassedOver(sheet),
    ),
  ];
}

function rowsPassedOver({ rows_passed_over: total, first_rows_passed_over: first }) {
  if (!total) return null;
  const more = total > first.length ? t(`等 ${count(total)} 行`, ` and ${count(total - first.length)} more`) : "";
  return t(`第 ${first.join("、")} 行${more}是标题、合计、说明或只有序号，已略过。`, `Passed over as headings, totals, notes or a 序号 alone: row ${first.join(", ")}${more}.`);
}
