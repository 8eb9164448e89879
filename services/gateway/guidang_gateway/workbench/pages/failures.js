// What could not be classified, and what to do about it.

import { formOf, get, getFile, post } from "./api.js";
import { placeOf } from "./captions.js";
import { button, h, hint, row, table } from "./dom.js";
import { askForColumns, isAboutColumns } from "./files.js";
import { said } from "./messages.js";
import { go, link } from "./session.js";
import { count, t } from "./words.js";

const SHOWN = 20;

// A changed file is not recognised as a copy, so sending all of it again would double its good rows.
const advice = () => hint(t(
  "失败的记录不能手工分类。内容有误或文件损坏的，改好后只上传这几行或这几个文件，以免其余记录重复；读不出的扫描件，可以把题名等填成一行目录上传。因取消或服务中断而失败的，点“重试”。",
  "A failed record cannot be classified by hand. Mend a bad row or file and send only that, so that the rest is not entered twice; an unreadable scan can be typed in as a row of a catalogue. Retry what was cancelled or cut short.",
));

const causeOf = ({ error }) => (isAboutColumns(error) ? t("表头认不出或有歧义", "Unclear columns") : said(error));

function retryButton(task, batch, kind) {
  return button(t("重试", "Retry"), async () => {
    await post(`tasks/${task}/retry`);
    go("start", { batch });
  }, kind);
}

function mappingButton(record) {
  return isAboutColumns(record.error) && button(t("指定列", "Map columns"), async () => {
    const file = await getFile(`records/${record.id}/file`);
    const columns = await askForColumns(file, record.error);
    if (columns) go("start", { batch: (await post("batches", formOf([file], columns))).id });
  }, "primary");
}

/** The first of the `total` failed records of a batch, or of all batches. */
export async function failureList(batch, total, signal) {
  const which = { batch, status: "failed" };
  const { records } = await get("records", { ...which, limit: SHOWN }, signal);
  return h(
    ".stack",
    h(".heading", h("h3", t("未能处理", "Failed")), batch && retryButton(batch, batch, "plain")),
    advice(),
    table([t("位置", "Where"), t("原因", "Why"), ""], records.map(({ record }) => [placeOf(record), causeOf(record), mappingButton(record)])),
    total > SHOWN && h("a", { href: link("review", which) }, t(`查看全部 ${count(total)} 条`, `See all ${count(total)}`)),
  );
}

export function failureOf(record, batch) {
  return [h("p.wrong", causeOf(record)), advice(), row(mappingButton(record) || retryButton(record.id, batch))];
}
