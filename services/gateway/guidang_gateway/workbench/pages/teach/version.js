// One version beside the active one, and making it active.

import { get } from "../api.js";
import { card, fill, h, hint, muted, row, table } from "../dom.js";
import { said } from "../messages.js";
import { isAdmin } from "../session.js";
import { count, percent, short, t } from "../words.js";
import { dryRunCard } from "./dry-run.js";
import { reclassifyCard } from "./reclassifying.js";
import { activateButton, deleteButton, deletedTextWarning, noPeriodsWarning } from "./switching.js";
import { tryCard } from "./try.js";

const ROWS_SHOWN = 50;

export function versionPanel(shown, active, jobs, signal) {
  const { version } = shown;
  const training = jobs.find((job) => job.kind === "train" && job.result?.version === version)?.result;
  const both = shown === active ? [active] : [active, shown];
  const measured = h(".stack");
  const compare = (comparison) => comparison?.active_version === active.version && fill(measured, comparisonTable(comparison));
  if (shown !== active) {
    fill(measured, hint(t("还没有两个版本都没学过的已复核记录，无法比较准确率。", "No reviewed record is new to both versions, so their accuracy cannot be compared yet.")));
    compare(training?.comparison);
  }
  const title = shown === active ? t("使用中的版本", "The active version") : t("候选版本", "Candidate");
  const notes = training?.notes ?? [];
  const terms = (training?.suggested_terms ?? []).map(([term, category]) => h("span.word", term, muted(category)));
  return [
    card(
      null,
      h(".heading", h("h2", title, " ", h("code", short(version))), shown !== active && actions(shown, active)),
      noPeriodsWarning(shown, active),
      deletedTextWarning(shown),
      training && shown !== active && training.base !== active.version && h("p.wrong",
        t("它不是在当前版本的基础上训练的，当前版本此后的改动不在其中。", "It was not trained from the active version, and lacks what that has gained since.")),
      measured,
      facts(both),
      notes.length > 0 && h("details", h("summary", t("训练说明", "Notes from training")), notes.map((note) => hint(said(note)))),
      terms.length > 0 && h("details", h("summary", t("可考虑加入词表的词", "Suggested subject terms")), row(terms)),
    ),
    shown !== active && schemeChanges(version, signal),
    dryRunCard(version, shown === active, jobs, compare, signal),
    tryCard(both.map((one) => one.version), signal),
    shown === active && isAdmin() && reclassifyCard(version, jobs, signal),
  ];
}

const numbers = (tag, values) => values.map((value) => h(`${tag}.number`, value));

function comparisonTable({ records, active, candidate }) {
  const line = (label, before, after) => {
    const gain = before == null || after == null ? 0 : (after - before) * 100;
    const change = h(`span.${gain < 0 ? "wrong" : "better"}`, gain ? `${gain > 0 ? "+" : "−"}${Math.abs(gain).toFixed(1)}　` : "");
    return [label, ...numbers("td", [percent(before), [change, h("b", percent(after))]])];
  };
  return [
    table([t("在留出的已复核记录上", "On held-out reviewed records"), ...numbers("th", [t("使用中", "Active"), t("候选", "Candidate")])], [
      line(t("类别准确率", "Category right"), active.category, candidate.category),
      ...(candidate.retention == null ? [] : [line(t("期限准确率", "Period right"), active.retention, candidate.retention)]),
    ]),
    hint(
      t(`共 ${count(records)} 条，测量时两个版本都没学过。复核过的多是难例，所以数字往往低于整体水平。`,
        `${count(records)} records that neither had learned when it was measured. Reviewed records are the hard ones, so both figures tend to be lower than overall.`),
      records < 50 && t("条数太少，差别可能只是偶然。", " So few may differ by chance."),
    ),
  ];
}

function facts(versions) {
  const methods = { blend: t("规则加学习", "blend"), "archive-knn": t("规则加近邻", "archive-knn") };
  const lines = [
    [t("方法", "Method"), (one) => (methods[one.method] ?? one.method) + (one.encoder ? t("、语义模型", ", encoder") : "")],
    [t("类别 / 主题词 / 条款", "Categories / terms / clauses"), (one) => [one.categories.length, one.terms, one.clauses].map(count).join(" / ")],
    [t("样例", "Examples"), (one) => count(one.examples)],
    [t("在自身样例上交叉验证的准确率", "Cross-validated on its own examples"), (one) => percent(one.category_acceptance?.accuracy)],
    [t("其中类别可自动通过的比例", "Share of those accepted"), (one) => percent(one.category_acceptance?.share_accepted, 0)],
  ];
  const names = versions.length > 1 ? [t("使用中", "Active"), t("候选", "Candidate")] : [""];
  return table([t("概况", "Contents"), ...numbers("th", names)], lines.map(([label, read]) =>
    [label, ...numbers("td", versions.map(({ summary }) => read(summary)))]));
}

function actions(shown, active) {
  return isAdmin() ? row(deleteButton(shown), activateButton(shown, active)) : muted(t("由管理员启用", "An admin can activate it"));
}

function schemeChanges(version, signal) {
  const element = card(null);
  element.hidden = true;
  get(`schemes/${version}/changes`, {}, signal).then(({ sheets }) => {
    const lines = (rows, sign, kind) => rows.slice(0, ROWS_SHOWN).map((cells) => h(`tr.${kind}`, [sign, ...cells].map((cell) => h("td", cell))));
    element.hidden = !sheets.length;
    fill(element, h("h2", t("方案的改动", "Changes to the scheme")), sheets.map(({ sheet, header, added, removed }) =>
      h("details", { open: added.length + removed.length <= 10 },
        h("summary", sheet, " ", muted(`+${count(added.length)} −${count(removed.length)}`)),
        h(".scrolling", table(["", ...header], [...lines(removed, "−", "removed"), ...lines(added, "+", "added")])))));
  });
  return element;
}
