// Which stored records a version would change.

import { get, post } from "../api.js";
import { button, card, checkbox, figure, fill, h, hint, pagedTable, ticked } from "../dom.js";
import { watchJob } from "../jobs.js";
import { periodName } from "../session.js";
import { count, FIELDS, LABELS, moment, t } from "../words.js";

// A job names its version only once it is done.
const started = new Map();

export function dryRunCard(version, isActive, jobs, onComparison, signal) {
  const outcome = h(".stack", hint(t("列出已有记录中哪些会改变，不会真正改动。", "Lists the stored records that would change, and changes none.")));

  async function watch(id) {
    const job = await watchJob(outcome, id, signal);
    if (!job.result) return;
    onComparison(job.result.comparison);
    const [list, shorter] = [h("div"), checkbox()];
    shorter.onchange = async () => fill(list, await changeList(id, shorter.checked, signal));
    fill(outcome, report(job), job.result.shorter > 0 && ticked(shorter, t("只看提前到期或失去期限的", "Only those that fall due sooner or lose their period")), list);
    if (job.result.changed) await shorter.onchange();
  }

  async function start() {
    started.set(version, (await post("jobs/dry-run", { version })).id);
    await watch(started.get(version));
  }

  // The active version's last run would tell of records that have been reclassified since.
  const latest = jobs.find((job) => job.kind === "dry_run" && (job.id === started.get(version) || job.result?.version === version));
  if (latest && !(isActive && latest.finished_at)) watch(latest.id);
  return card(null, h(".heading", h("h2", t("试运行", "Dry run")), button(t("开始试运行", "Run it"), start)), outcome);
}

function report({ result, finished_at }) {
  return [
    h(".figures",
      figure(count(result.categories), t("类别改变", "Another category")),
      figure(count(result.periods), t("期限改变", "Another period")),
      figure(count(result.shorter), t("提前到期或失去期限", "Due sooner, or no period"), null, result.shorter ? "failed" : ""),
      figure(`${count(result.doubtful_before)} → ${count(result.doubtful_after)}`, t("待复核", "To review"))),
    hint(t(`${moment(finished_at)} 试算了 ${count(result.records)} 条未复核、未编号的记录，${count(result.changed)} 条会改变。`,
      `Of ${count(result.records)} records neither reviewed nor numbered on ${moment(finished_at)}, ${count(result.changed)} would change.`)),
  ];
}

export async function changeList(id, onlyShorter, signal) {
  const step = (before, after, kind = "") =>
    h("td.unbroken", before === after ? h("span.muted", before) : [`${before ?? "—"} → `, h(`b${kind}`, after ?? "—")]);
  const nameOf = ({ period }) => (period ? periodName(period) : t("未定期限", "No period"));
  const period = ({ before, after, shorter }) => (shorter && before.period === after.period
    ? h("td.unbroken", nameOf(before), h("b.wrong", t("，提前到期", ", due sooner")))
    : step(nameOf(before), nameOf(after), shorter ? ".wrong" : ""));
  const line = (change) => [change.title, step(change.before.category, change.after.category), period(change)];
  return h(".scrolling", await pagedTable([FIELDS.title, LABELS.category, LABELS.period], async (cursor) => {
    const page = await get(`jobs/${id}/changes`, { cursor, shorter: onlyShorter, limit: 50 }, signal);
    return { rows: page.changes.map(line), next: page.next };
  }));
}
