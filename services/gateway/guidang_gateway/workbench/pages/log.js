// Who did what to the archive, when, and to how many records.

import { describeAct } from "./acts.js";
import { get } from "./api.js";
import { ask, button, card, fill, h, muted, pagedTable } from "./dom.js";
import { undoDecision } from "./review/deciding.js";
import { go, isAdmin, session } from "./session.js";
import { count, DECISION_KINDS, moment, t } from "./words.js";

const PAGE_ROWS = 50;

const size = (records) => h("td.number", records == null ? "—" : count(records));

export async function logScreen(main, parameters, signal) {
  const paged = (name, line, ...more) => {
    const header = [t("时间", "When"), t("操作人", "Who"), t("操作", "What"), h("th.number", t("条数", "Records")), ...more];
    return pagedTable(header, async (cursor) => {
      const page = (await get(name, { cursor, limit: PAGE_ROWS }, signal))[name];
      return { rows: page.map((one) => [moment(one.at), one.by, ...line(one)]), next: page[PAGE_ROWS - 1]?.id };
    });
  };
  const [decisions, events] = await Promise.all([
    paged("decisions", (one) => [[muted(DECISION_KINDS[one.kind] ?? one.kind, "　"), one.title], size(one.records), undoButton(one)], ""),
    paged("events", (one) => [describeAct(one), size(one.details.records)]),
  ]);
  fill(main, card(t("复核", "Decisions"), decisions), card(t("其他操作", "Other acts"), events));
}

function undoButton({ id, kind, by, records }) {
  const undo = async () => {
    const question = t(`把这 ${count(records)} 条记录恢复到此次操作之前？`, `Put these ${count(records)} records back as they were?`);
    if ((await ask(question, null, t("撤销", "Undo"))) && (await undoDecision(id))) go("log");
  };
  const mayUndo = ["review", "import"].includes(kind) && records > 0 && (isAdmin() || by === session.me.name);
  return mayUndo && button(t("撤销", "Undo"), undo, "plain");
}
