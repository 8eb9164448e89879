// The review screen: the queue on the left, one record on the right, and the keyboard.

import { post } from "../api.js";
import { ask, button, fill, h, key, notify, table } from "../dom.js";
import { count, t } from "../words.js";
import { confirmingShorter, undoDecision } from "./deciding.js";
import { filterBar } from "./filters.js";
import { Queue } from "./queue.js";
import { PERIOD_KEYS, RecordPane } from "./record.js";
import { workbookActions } from "./workbook.js";

const KEYS = [
  ["↓ ↑ / J K", t("下一条、上一条", "Next, previous")],
  ["1 … 9, 0 / C", t("选择类别 / 查找类别", "Choose a category / find one")],
  [PERIOD_KEYS.join(" "), t("选择保管期限", "Choose a period")],
  ["Enter", t("确认这一条", "Settle this record")],
  ["Shift + Enter", t("连同勾选的同类记录一起确认", "Settle it with the ticked records")],
  ["G", t("进入同类记录：↓ ↑ 移动，空格勾选", "Go to the group: ↓ ↑ move, Space ticks")],
  ["F", t("修改题名、文号、责任者、日期", "Edit the fields")],
  ["Z", t("撤销上一次确认", "Undo the last decision")],
  ["/", t("搜索", "Search")],
  ["Esc", t("回到队列", "Back to the queue")],
];

export async function reviewScreen(main, parameters, signal) {
  const filter = { status: "doubtful", ...parameters };
  const aside = h("section.record");
  const queue = new Queue(filter, showRecord, signal);
  const made = [];
  let pane = null;
  let busy = false;

  function showRecord(seen) {
    pane?.close();
    pane = seen && new RecordPane(seen, filter, { settle, markGroup: (ids) => queue.mark(ids) });
    fill(aside, pane ? pane.parts : emptyQueue(filter));
  }

  async function exclusively(action) {
    if (busy) return;
    busy = true;
    try {
      await action();
    } finally {
      busy = false;
    }
  }

  const settle = (withGroup) => exclusively(async () => {
    const request = pane?.decision(withGroup);
    if (!request) return;
    const ids = request.records.map(({ id }) => id);
    try {
      const outcome = await confirmingShorter((confirm_shorter) => post("decisions", { ...request, confirm_shorter }));
      if (!outcome) return;
      made.push({ id: outcome.decision, ids });
      queue.element.focus();
      notify([t(`已确认 ${count(ids.length)} 条`, `Settled ${count(ids.length)}`), button([t("撤销", "Undo"), key("Z")], undo, "plain")]);
      await queue.settled(ids);
    } catch (error) {
      if (error.code !== "stale") throw error;
      notify(t("有记录刚被别人改过，本次没有保存。已显示最新内容。", "Someone changed this meanwhile, so nothing was saved. It is now shown as it stands."), "bad");
      await queue.refresh(error.ids);
    }
  });

  const undo = () => exclusively(async () => {
    if (!made.length) return notify(t("没有可撤销的操作；更早的在“日志”页", "Nothing to undo; earlier decisions are in the Log"));
    const last = made.pop();
    const outcome = await undoDecision(last.id);
    if (outcome) await queue.restored(last.ids, outcome.records);
    else made.push(last);
  });

  const showKeys = () => ask(t("键盘操作", "Keys"), table([], KEYS.map(([keys, meaning]) => [key(keys), meaning])));
  const tools = [workbookActions(filter, () => queue.load()), button([t("快捷键", "Keys"), key("?")], showKeys, "plain")];
  const filters = filterBar(filter, tools, () => queue.load(), signal);

  // By the key's place, so that a Chinese input method makes no difference.
  function commandFor({ code, shiftKey, repeat, target }) {
    if (code === "Escape") return () => queue.element.focus();
    if (target.closest(".filters") && target.matches("input, select")) return null;
    if (code.endsWith("Enter")) {
      if (target.matches("button, a, summary, [type=file], [list]")) return null;
      return () => repeat || settle(shiftKey);
    }
    if (target.matches("input:not([type=checkbox])")) return null;
    const step = { ArrowDown: 1, KeyJ: 1, ArrowUp: -1, KeyK: -1 }[code];
    if (step) return () => (target.closest(".group") ? pane.group.move(step) : queue.move(step));
    if (code === "Slash") return shiftKey ? showKeys : filters.focusSearch;
    if (code === "KeyZ") return () => repeat || undo();
    return pane?.commandFor(code);
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const command = !document.querySelector("dialog") && !event.target.closest("dialog") && commandFor(event);
    if (!command) return;
    event.preventDefault();
    if (!busy) command();
  }, { signal });
  signal.addEventListener("abort", () => pane?.close());

  fill(main, filters.element, h("section.queue", queue.heading, queue.element), aside);
  queue.element.focus();
  await queue.load();
  // Afterwards, since each count scans the register too.
  await filters.offerValues();
}

function emptyQueue({ status, batch, ...narrowed }) {
  if (status !== "doubtful" || Object.values(narrowed).some(Boolean)) {
    return h(".empty", t("没有符合条件的记录", "No record matches"));
  }
  return h(
    ".empty",
    h("b", t("没有待复核的记录了", "Nothing is left to review")),
    h(".row",
      h("a.button", { href: "#teach" }, t("用复核结果训练", "Retrain on the decisions")),
      h("a.button.primary", { href: "#file" }, t("去编目", "Number and print"))),
  );
}
