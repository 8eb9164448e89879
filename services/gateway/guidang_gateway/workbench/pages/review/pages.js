// The document itself: its scanned pages, or else the opening of its text.

import { download, getFile } from "../api.js";
import { button, fill, h, muted, notify } from "../dom.js";
import { t } from "../words.js";
import { highlighted } from "./evidence.js";

export async function pageViewer(element, record, text, signal) {
  const isFile = Boolean(record.source?.file) && !record.source.row;
  const save = isFile && button(t("下载原件", "Download"), () => download(`records/${record.id}/file`), "plain");
  const image = h("img", { alt: t("扫描页", "The page"), onclick: () => element.classList.toggle("wide") });
  signal.addEventListener("abort", () => URL.revokeObjectURL(image.src));

  async function show(page) {
    try {
      const picture = await getFile(`records/${record.id}/pages/${page}`, {}, signal);
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(picture);
    } catch (error) {
      if (![404, 413, 422].includes(error.status)) throw error;
      return false;
    }
    const turn = (step) => async () => (await show(page + step)) || notify(t("已是最后一页", "That was the last page"));
    const pager = h(".row",
      page > 1 && button(t("上一页", "Previous"), turn(-1), "plain"),
      muted(t(`第 ${page} 页`, `Page ${page}`)),
      button(t("下一页", "Next"), turn(1), "plain"));
    return fill(element, h(".heading", pager, save), image);
  }

  if (text || isFile) {
    fill(element, h(".heading", h("h3", text ? t("正文", "Text") : t("原件", "The file")), save), h("p.text", text && highlighted(record, "text", text)));
  }
  if (isFile) await show(1);
}
