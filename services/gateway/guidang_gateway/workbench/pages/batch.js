// One batch, or all records: progress, counts, downloads and what failed.

import { download, follow, get, post, remove } from "./api.js";
import { ask, button, figure, fill, h, hint, muted, notify, row } from "./dom.js";
import { failureList } from "./failures.js";
import { go, isAdmin, link, periodName } from "./session.js";
import { count, LABELS, percent, STATUSES, t } from "./words.js";

export function stateName(batch) {
  return {
    reading: t("正在读取", "Reading"),
    queued: t("排队中", "Queued"),
    classifying: t("正在分类", "Classifying"),
    cancelled: t("已取消", "Cancelled"),
    done: t(`${count(batch.total)} 条`, count(batch.total)),
  }[batch.state];
}

export async function batchPanel(panel, id, onProgress, signal) {
  const [heading, progress, results] = [h(".heading"), h(".stack"), h(".stack")];
  fill(panel, heading, progress, results);
  if (!id) {
    fill(heading, h("h2", t("全部记录", "All records")));
    return fill(results, await summary(undefined, signal));
  }
  let wasRunning;
  const show = async (batch) => {
    const running = !batch.finished_at;
    onProgress(batch);
    if (running !== wasRunning) fill(heading, h("h2", batch.name ?? batch.id), actions(batch));
    wasRunning = running;
    fill(progress, running && progressBar(batch));
    if (!running) fill(results, await summary(id, signal));
  };
  await follow(`tasks/${id}`, show, signal);
}

function progressBar(batch) {
  const finished = batch.done + batch.failed;
  const seconds = Math.ceil(batch.seconds_left ?? 0);
  return [
    h("progress", batch.total ? { max: batch.total, value: finished } : {}),
    hint(
      `${stateName(batch)}　${count(finished)}${batch.total ? ` / ${count(batch.total)}` : ""}`,
      seconds > 0 && t(`　约剩 ${count(seconds)} 秒`, `, about ${count(seconds)} s left`),
    ),
  ];
}

function actions(batch) {
  return row(
    !batch.finished_at && button(t("取消", "Cancel"), () => post(`batches/${batch.id}/cancel`)),
    isAdmin() && button(t("删除批次", "Delete batch"), () => deleteBatch(batch), "plain"),
  );
}

async function deleteBatch(batch) {
  const { all, reviewed, numbered } = await get("records/counts", { batch: batch.id });
  const warning = t(
    `将永久删除“${batch.name ?? batch.id}”的文件和 ${count(all)} 条记录（已复核 ${count(reviewed)} 条，已编号 ${count(numbered)} 条）。删除会记入日志，已用的档号不再发放。`,
    `This removes the files of ${batch.name ?? batch.id} and its ${count(all)} records (${count(reviewed)} reviewed, ${count(numbered)} numbered) for good. It is logged, and archival codes are not given again.`,
  );
  if (!(await ask(t("删除误传的批次？", "Delete this batch?"), h("p", warning), t("删除", "Delete"), true))) return;
  await remove(`batches/${batch.id}`, { confirm_numbered: numbered > 0 });
  notify(t("批次已删除", "The batch is deleted"));
  go("start");
}

async function summary(batch, signal) {
  const [statuses, categories, periods] = await Promise.all(
    ["status", "category", "period"].map((by) => get("records/counts", { batch, by }, signal)),
  );
  if (!statuses.all) {
    return h(".empty", t("还没有记录。把一份目录拖到左边即可开始。", "No records yet. Drop a catalogue on the left."));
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
    h(".halves", bars("category", categories, String), bars("period", periods, periodName)),
    statuses.failed > 0 && (await failureList(batch, statuses.failed, signal)),
  ];
}
