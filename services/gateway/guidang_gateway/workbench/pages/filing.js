// Archival codes, the catalogue, and the list of records due for appraisal.

import { download, get, latestOnly, post } from "./api.js";
import { ask, button, card, checkbox, debounced, figure, fill, h, hint, labelled, muted, notify, row, select, table, ticked } from "./dom.js";
import { watchJob } from "./jobs.js";
import { said } from "./messages.js";
import { go, isAdmin, link, periodName } from "./session.js";
import { count, t } from "./words.js";

export async function filingScreen(main, parameters, signal) {
  const [numbering, { batches }, { jobs }] = await Promise.all(
    [["numbering"], ["batches", { limit: 200 }], ["jobs", { limit: 10 }]].map(([path, query]) => get(path, query, signal)),
  );
  const running = jobs.find((job) => job.kind === "number" && !job.finished_at);
  fill(main, h(".stack", numberingCard(numbering, batches, running, signal), appraisalCard(signal)), catalogueCard(numbering.volumes));
}

function numberingCard(used, batches, running, signal) {
  const inputs = {
    fonds: h("input", { name: "fonds", value: used.fonds, placeholder: t("如 0194", "such as 0194"), maxLength: 30 }),
    year: h("input", { type: "number", min: 1, max: 9999, placeholder: t("全部年度", "All years") }),
    batch: select([["", t("全部批次", "All batches")], ...batches.map(({ id, name }) => [id, name ?? id])]),
    pattern: h("input", { name: "pattern", value: used.pattern, maxLength: 100 }),
  };
  const asked = () => Object.fromEntries(Object.entries(inputs).map(([name, { value }]) => [name, value]).filter(([, value]) => value));
  const outcome = h(".stack");
  const nextSignal = latestOnly(signal);

  async function showPlan() {
    const request = asked();
    if (!request.fonds && inputs.pattern.value.includes("{fonds}")) return fill(outcome, hint(t("请先填写全宗号。", "Give the fonds number first.")));
    try {
      const plan = await get("numbering/plan", request, nextSignal());
      fill(outcome, describe(plan, request), plan.ready > 0 && row(isAdmin()
        ? button(t(`为 ${count(plan.ready)} 条记录编号`, `Number ${count(plan.ready)} records`), () => assign(request, plan), "primary")
        : muted(t("由管理员编号", "An admin assigns the codes"))));
    } catch (error) {
      if (error.status !== 422) throw error;
      fill(outcome, h("p.wrong", error.headline, "　", said(error.message)));
    }
  }

  async function assign(request, plan) {
    const warning = t("档号一经编定永不改变，以后补入的文件接在最后。第一个档号是：", "Archival codes never change, and late items are appended. The first will be:");
    const content = [h("p", warning), h("p", h("code", plan.first_codes[0]))];
    if (await ask(t("确定编号？", "Assign the codes?"), content, t("编号", "Assign"), true)) await watch((await post("jobs/number", request)).id);
  }

  async function watch(id) {
    const { result } = await watchJob(outcome, id, signal);
    if (!result) return;
    notify(t(`已为 ${count(result.records)} 条记录编号`, `Numbered: ${count(result.records)}`));
    go("file");
  }

  const planSoon = debounced(showPlan, 250);
  const form = h(".fields", { oninput: () => (nextSignal(), fill(outcome), planSoon()) },
    labelled(t("档号格式", "Pattern"), inputs.pattern), labelled(t("全宗号", "Fonds"), inputs.fonds),
    labelled(t("年度", "Year"), inputs.year), labelled(t("批次", "Batch"), inputs.batch));
  if (running) watch(running.id);
  else showPlan();
  return card(t("编制档号", "Archival codes"), form,
    hint(t("{fonds} 全宗号　{year} 年度　{period} 期限代码　{category} 类别代码　{item} 四位件号，{item:5} 为五位",
      "{fonds}, {year}, {period}, {category}, and {item} in four digits or {item:5} in five")),
    outcome);
}

function describe(plan, { batch, year }) {
  const passedOver = [
    [plan.doubtful, t("待复核，暂不编号", "To review first"), link("review", { batch, year })],
    [plan.without_year, t("缺少日期", "Without a date"), link("review", { status: "all", batch, year: 0 })],
    [plan.without_period, t("没有保管期限", "Without a period")],
    [plan.duplicates, t("来自重复上传的文件", "From a file sent twice")],
  ];
  return [
    h(".figures", figure(count(plan.ready), t("可以编号", "Ready")),
      passedOver.map(([size, label, href]) => size > 0 && figure(count(size), label, href, "doubtful"))),
    plan.duplicates > 0 && hint(t("重复文件的记录，在人工确认或删除先前那个批次之后才会编号。", "A repeated file's records are numbered once a person accepts them, or the earlier batch is deleted.")),
    plan.ready > 0 && row(plan.first_codes.map((code) => h("code", code)), muted("…")),
  ];
}

function catalogueCard(volumes) {
  const save = (label, query, kind) => button(label, () => download("catalogue", query), kind);
  const years = [...new Set(volumes.map(({ year }) => year))].reverse();
  const line = (year) => [
    h("b", year || "—"),
    row(volumes.filter((volume) => volume.year === year).map(({ period, records }) => h("span.word", periodName(period), muted(count(records))))),
    h("td.number", year && save(t("下载", "Download"), { year }, "plain")),
  ];
  return card(
    null,
    h(".heading", h("h2", t("归档文件目录", "The catalogue")), years.length > 0 && save(t("下载全部", "Download all"), {}, "primary")),
    hint(t("九栏目录，每个年度、每种期限一张表，A4 横向，可直接打印。", "Nine columns, a sheet for each year and period, ready to print on A4.")),
    years.length ? table([t("年度", "Year"), t("件数", "Items"), ""], years.map(line)) : h(".empty", t("编号之后即可导出", "It lists records once they are numbered")),
  );
}

function appraisalCard(signal) {
  const year = h("input", { name: "due", type: "number", min: 1, max: 9999, required: true, value: new Date().getFullYear(), "aria-label": t("年度", "Year") });
  const overdue = checkbox(true);
  const outcome = h(".heading");
  const nextSignal = latestOnly(signal);
  const show = async () => {
    if (!year.validity.valid) return fill(outcome);
    const which = { due: year.value, overdue: overdue.checked };
    const { all } = await get("records/counts", which, nextSignal());
    fill(outcome, h("b", t(`${count(all)} 条到期`, `Due: ${count(all)}`)), all > 0 && row(
      h("a.button", { href: link("review", { status: "all", ...which }) }, t("查看", "See them")),
      button(t("下载鉴定清册", "Download the list"), () => download("appraisal-list", { year: which.due, overdue: which.overdue }))));
  };
  show();
  return card(t("到期鉴定", "Due for appraisal"),
    h(".row", { oninput: debounced(show, 250) }, year, ticked(overdue, t("包括以前年度到期的", "Earlier years too"))), outcome,
    hint(t("到期只表示应当鉴定。系统不会销毁任何记录。", "Due means due for people to appraise. Nothing is ever destroyed automatically.")));
}
