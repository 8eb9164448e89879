// One batch, or all records: progress, counts, downloads and what failed.

import { download, follow, get, post } from "./api.js";
import { deleteBatch } from "./deleting.js";
import { ask, button, figure, fill, h, hint, muted, row } from "./dom.js";
import { failureList } from "./failures.js";
import { resentNote } from "./resent.js";
import { go, isAdmin, link, periodName } from "./session.js";
import { sheetList } from "./sheets.js";
import { count, LABELS, percent, STATUSES, t } from "./words.js";

export const batchName = ({ id, name, example }) => (example ? t("〔示例〕", "[Example] ") : "") + (name ?? id);

const isReadingPages = ({ finished_at, pages, pages_read }) => !finished_at && pages_read < pages;

export function stateName(batch) {
  const [read, pages] = [count(batch.pages_read), count(batch.pages)];
  if (isReadingPages(batch)) return t(`已识别 ${read} / ${pages} 页`, `${read} of ${pages} pages read`);
  return {
    reading: t("正在读取", "Reading"),
    queued: t("排队中", "Queued"),
    classifying: t("正在分类", "Classifying"),
    cancelled: t("已取消", "Cancelled"),
    done: t(`${count(batch.total)} 条`, count(batch.total)),
  }[batch.state];
}

export async function batchPanel(panel, id, onProgress, signal) {
  const [heading, resent, progress, results] = [h(".heading"), h("div"), h(".stack"), h(".stack")];
  fill(panel, heading, resent, progress, results);
  if (!id) {
    fill(heading, h("h2", t("全部记录", "All records")));
    return fill(results, finder(), await summary(undefined, signal));
  }
  let wasRunning;
  const show = async (batch) => {
    const running = !batch.finished_at;
    onProgress(batch);
    if (running !== wasRunning) fill(heading, h("h2", batchName(batch)), actions(batch));
    wasRunning = running;
    fill(progress, notes(batch), running && progressBar(batch));
    if (!running) fill(results, await summary(id, signal));
  };
  await Promise.all([follow(`tasks/${id}`, show, signal), resentNote(id, signal).then((note) => fill(resent, note))]);
}

/** The way to documents that came alone, and so are in no batch. */
function finder() {
  const words = h("input.grow", { type: "search", maxLength: 100, placeholder: t("题名、文号或档号", "Title, number or code") });
  const onsubmit = (event) => {
    event.preventDefault();
    go("review", { status: "all", q: words.value.trim() });
  };
  return [
    h("form.row", { onsubmit }, words, h("button", t("查找记录", "Find records"))),
    hint(t("扫描仪和程序逐份送来的文件不属于任何批次。可以在这里找到它们，管理员打开后可以删除。",
      "Documents that a scanner or a program sent one by one are in no batch. Find them here; an admin can then delete them.")),
  ];
}

function notes({ example, state, done }) {
  return [
    example && h("p.warning", t("这是供练习的示例，不是真实档案，永远不会编号，也不用于训练。不再需要时可以删除。",
      "This is an example to practise on. Its records are invented and are never numbered or learned from. Delete it when you are done with it.")),
    state === "cancelled" && h("p.warning", t(`批次已取消。此前处理完的 ${count(done)} 条记录仍然保留。`,
      `The batch was cancelled. The records that had finished stay: ${count(done)}.`)),
  ];
}

function progressBar(batch) {
  const finished = batch.done + batch.failed;
  const seconds = Math.ceil(batch.seconds_left ?? 0);
  const byPage = isReadingPages(batch);
  const [value, max] = byPage ? [batch.pages_read, batch.pages] : [finished, batch.total];
  const records = `${count(finished)}${batch.total ? ` / ${count(batch.total)}` : ""}`;
  return [
    h("progress", max ? { max, value } : {}),
    hint(
      stateName(batch),
      byPage ? t(`　已完成 ${records} 件`, `, items finished: ${records}`) : `　${records}`,
      seconds > 0 && t(`　约剩 ${count(seconds)} 秒`, `, about ${count(seconds)} s left`),
    ),
  ];
}

function actions(batch) {
  return row(
    !batch.finished_at && button(t("取消", "Cancel"), () => cancel(batch.id)),
    isAdmin() && button(t("删除批次", "Delete batch"), async () => (await deleteBatch(batch)) && go("start"), "plain"),
  );
}

async function cancel(id) {
  const batch = await get(`tasks/${id}`);
  const content = [
    h("p", t(`“${batchName(batch)}”是 ${batch.owner} 提交的。`, `${batchName(batch)} was sent by ${batch.owner}.`)),
    h("p", t(`已处理完的记录（目前 ${count(batch.done)} 条）会保留，仍在复核队列中，也会参加编号。其余的记为失败，以后可以重试。`,
      `Its finished records (${count(batch.done)} so far) stay in the queue, and can be numbered. The others fail, and can be retried.`)),
    hint(t("要整批去掉，须由管理员删除批次。", "To take all of it away, an admin deletes the batch.")),
  ];
  if (await ask(t("停止处理这个批次？", "Stop this batch?"), content, t("停止处理", "Stop it"), true)) await post(`batches/${id}/cancel`);
}

async function summary(batch, signal) {
  const [sheets, statuses, categories, periods] = await Promise.all([
    batch && sheetList(batch, signal),
    ...["status", "category", "period"].map((by) => get("records/counts", { batch, by }, signal)),
  ]);
  if (!statuses.all) {
    return sheets ?? h(".empty", t("还没有记录。把一份目录拖到左边即可开始。", "No records yet. Drop a catalogue on the left."));
  }
  const toReview = (which) => link("review", { batch, ...which });
  const save = (format) => () =>
    batch ? download(`batches/${batch}/results`, { format }) : download("records/export", { format });
  const bars = (facet, counts, name) =>
    h(".bars", h("h3", LABELS[facet]), Object.entries(counts).map(([value, size]) =>
      h("a", { href: toReview({ status: "all", [facet]: value }) },
        h("span", name(value)), h("progress", { max: statuses.all, value: size }),
        h("b", count(size)), muted(percent(size / statuses.all, 0)))));
  return [
    h(".figures", ["doubtful", "accepted", "reviewed", "failed"].map((status) =>
      figure(count(statuses[status]), STATUSES[status], toReview({ status }), statuses[status] ? status : ""))),
    row(
      statuses.doubtful > 0 && h("a.button.primary", { href: toReview() }, t("开始复核", "Start reviewing")),
      button(t("下载结果（Excel）", "Download the result (Excel)"), save("xlsx")),
      button("CSV", save("csv")),
    ),
    sheets,
    statuses.all > statuses.failed && h(".halves", bars("category", categories, String), bars("period", periods, periodName)),
    statuses.failed > 0 && (await failureList(batch, statuses.failed, signal)),
  ];
}
