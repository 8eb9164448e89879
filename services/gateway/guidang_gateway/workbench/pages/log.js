// Who decided, numbered, reclassified and deleted, and when.

import { get } from "./api.js";
import { ask, button, card, fill, h, muted, pagedTable } from "./dom.js";
import { undoDecision } from "./review/deciding.js";
import { go, isAdmin, session } from "./session.js";
import { count, DECISION_KINDS, moment, short, t } from "./words.js";

const PAGE_ROWS = 50;
const ACTIONS = {
  delete_batch: ({ name, batch, records, numbered }) =>
    t(`删除批次“${name ?? batch}”：${count(records)} 条，其中已编号 ${count(numbered)} 条`,
      `Deleted ${name ?? batch}: ${count(records)} records, ${count(numbered)} of them numbered`),
  number: ({ pattern, fonds }) => [t("编号 ", "Numbered as "), h("code", pattern.replace("{fonds}", () => fonds))],
  reclassify: ({ snapshot }) => [t("重新分类，版本 ", "Reclassified with "), h("code", short(snapshot))],
};

export async function logScreen(main, parameters, signal) {
  const paged = (name, header, line) => pagedTable([t("时间", "When"), t("操作人", "Who"), ...header], async (cursor) => {
    const page = (await get(name, { cursor, limit: PAGE_ROWS }, signal))[name];
    return { rows: page.map((one) => [moment(one.at), one.by, ...line(one)]), next: page[PAGE_ROWS - 1]?.id };
  });
  const [decisions, events] = await Promise.all([
    paged("decisions", [t("操作", "What"), t("条数", "Records"), ""], (one) => [[muted(DECISION_KINDS[one.kind], "　"), one.title], count(one.records), undoButton(one)]),
    paged("events", [t("操作", "What")], ({ action, details }) => [ACTIONS[action](details)]),
  ]);
  fill(main, card(t("复核", "Decisions"), decisions), card(t("编号、重新分类和删除", "Numbering, reclassifying and deleting"), events));
}

function undoButton({ id, kind, by, records }) {
  const undo = async () => {
    const question = t(`把这 ${count(records)} 条记录恢复到此次操作之前？`, `Put these ${count(records)} records back as they were?`);
    if ((await ask(question, null, t("撤销", "Undo"))) && (await undoDecision(id))) go("log");
  };
  return kind !== "undo" && records > 0 && (isAdmin() || by === session.me.name) && button(t("撤销", "Undo"), undo, "plain");
}
