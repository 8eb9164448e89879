// Starting a training, from corrections or from past years.

import { formOf, get, post } from "../api.js";
import { columnChoosers, columnLetter, isAboutColumns } from "../columns.js";
import { ask, button, card, checkbox, fill, h, hint, labelled, row, select, ticked } from "../dom.js";
import { dropZone } from "../files.js";
import { onceTrainerRuns } from "../jobs.js";
import { hasCode, said } from "../messages.js";
import { go } from "../session.js";
import { leadingOn, queueUpload } from "../uploads.js";
import { count, percent, t } from "../words.js";
import { asName } from "./naming.js";

// Kept, so that a training that fails can be sent again without choosing the files again.
let last = null;

async function train(options, files = [], columns = null, onProgress = null, leadOn = files.length ? leadingOn(files[0].name) : go) {
  const { id } = await post("jobs/train", files.length ? formOf(files, columns) : undefined, options, { onProgress });
  last = { id, options, files, columns };
  leadOn("teach", { job: id });
}

/** `chosen()` is undefined for as long as the active version's choice stands. */
export function encoderOption(summary, signal) {
  const encoder = checkbox(Boolean(summary?.encoder));
  const element = h("div");
  const offer = ({ installed, download }) => fill(element, installed && [
    ticked(encoder, t("使用语义模型：更准，但训练和分类较慢", "Use the encoder: more often right, and slower")),
    download && !summary?.encoder && hint(t(`首次使用会下载 ${download}（412 MB），不会上传任何文件。`,
      `Its first use downloads ${download} (412 MB). No document is sent.`)),
  ]);
  onceTrainerRuns(() => get("encoder", {}, signal)).then(offer, (error) =>
    error.status === 503 && fill(element, h("p.wrong", t("训练进程没有运行，请联系管理员", "No trainer is running"))));
  return { element, chosen: () => (encoder.checked === Boolean(summary?.encoder) ? undefined : encoder.checked) };
}

export function trainingForm({ summary }, signal) {
  const fresh = checkbox();
  const encoder = encoderOption(summary, signal);
  const precision = select([["", t("沿用当前版本", "As in the active version")], ...[0.9, 0.95, 0.98, 0.99].map((share) => [share, percent(share, 0)])]);
  const options = (name) => ({ precision: precision.value, encoder: encoder.chosen(), name: asName(name) });
  const corrections = h(".heading");

  get("records/counts", { status: "reviewed", without_examples: true }, signal).then(({ reviewed }) => {
    const name = reviewed ? t(`学习 ${count(reviewed)} 条复核`, `With ${count(reviewed)} reviewed`) : t("重新训练", "Retrained");
    const what = reviewed ? t(`已复核的 ${count(reviewed)} 条记录将成为样例`, `Reviewed records to learn from: ${count(reviewed)}`) : t("还没有已复核的记录", "No record has been reviewed yet");
    fill(corrections, h("span", what), button(t("重新训练", "Retrain"), () => train(options(name)), reviewed ? "primary" : ""));
  });

  function upload(files, name) {
    const leadOn = leadingOn(name);
    queueUpload(name, (onProgress) =>
      train({ ...options(t(`学习 ${name}`, `With ${name}`)), fresh: fresh.checked }, files, null, onProgress, leadOn));
  }

  return card(
    t("训练新版本", "Train a new version"),
    corrections,
    dropZone(
      t("上传往年已分类的目录", "Upload classified past years"),
      t("带“类别”或“保管期限”列的表格，或按类别存放的文件夹、ZIP", "A table with a category or period column, or a folder or ZIP with a folder for each category"),
      upload,
    ),
    ticked(fresh, t("不沿用当前方案，按文件中的类别新建", "Start afresh, with the categories of these files")),
    h("details", h("summary", t("更多选项", "More options")),
      h(".stack", labelled(t("自动通过的记录应达到的准确率", "Precision wanted of accepted records"), precision), encoder.element)),
    hint(h("a", { href: "#schedule" }, t("导入或更换保管期限表", "Import or replace the schedule"))),
  );
}

/** The mapping that the user chooses, or null. */
async function askForColumns(file, error) {
  const { columns } = await post("columns", formOf([file]));
  const isUnique = (name) => name && columns.indexOf(name) === columns.lastIndexOf(name);
  const choosers = columnChoosers(columns.map((name, at) => [isUnique(name) ? name : columnLetter(at), `${columnLetter(at)}　${name}`]));
  const content = [
    h("p", t(`“${file.name}”中有的列认不出，或有两列含义相同。只需指定有问题的那几项。`,
      `Some columns of ${file.name} are unknown, or two mean the same. Set only those.`)),
    choosers.element,
    hint(said(error)),
  ];
  return (await ask(t("指定各列的含义", "Say which column is which"), content, t("重新读取", "Read it again"))) ? choosers.mapping() : null;
}

/** The way out of the two usual failures. */
export function trainingHelp({ id, error_message: error }) {
  if (last?.id !== id || !last.files.length) return null;
  const { options, files, columns } = last;
  const mapColumns = async () => {
    const chosen = await askForColumns(files.find(({ name }) => error.text.includes(name)) ?? files[0], error);
    if (chosen) await train(options, files, chosen);
  };
  if (isAboutColumns(error)) return row(button(t("指定列", "Map columns"), mapColumns, "primary"));
  return hasCode(error, "categories_not_in_scheme") && [
    h("p", t("文件中有当前方案里没有的类别。可以先在方案中添加它们，或者按文件中的类别新建方案。", "The files have categories that the scheme lacks. Add them to it, or start afresh.")),
    row(
      button(t("按文件中的类别新建", "Start afresh"), () => train({ ...options, fresh: true }, files, columns), "primary"),
      h("a.button", { href: "#scheme" }, t("修改方案", "Edit the scheme")),
    ),
  ];
}
