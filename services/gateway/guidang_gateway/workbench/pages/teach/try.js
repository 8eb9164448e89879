// A box that tries any title under one version or two.

import { latestOnly, post } from "../api.js";
import { card, debounced, fill, h, muted } from "../dom.js";
import { highlighted, reasoning } from "../review/evidence.js";
import { FIELDS, reasonText, t } from "../words.js";

export function tryCard(versions, signal) {
  const answers = h(".stack");
  const names = versions.length > 1 ? [t("使用中", "Active"), t("候选", "Candidate")] : [];
  const nextSignal = latestOnly(signal);

  const tryIt = debounced(async () => {
    const options = { signal: nextSignal() };
    const fields = { title: title.value.replace(/\s/g, " "), author: author.value.replace(/\s/g, " ") };
    const asked = fields.title.trim() ? versions : [];
    const records = await Promise.all(asked.map((version) => post("try", { version, ...fields }, {}, options)));
    fill(answers, records.map((record, at) => h(".trial",
      h(".row", names[at] && muted(names[at]), h("span.caption", highlighted(record, "title", record.fields.title ?? "")),
        record.review.map((doubt) => h("span.tag.doubt", reasonText(doubt)))),
      h(".halves", reasoning(record)))));
  }, 200);

  const title = h("input.grow", { name: "try", placeholder: t("输入任意题名", "Type any title"), "aria-label": FIELDS.title, oninput: tryIt });
  const author = h("input", { placeholder: t("责任者（可不填）", "Author (optional)"), "aria-label": FIELDS.author, oninput: tryIt });
  return card(t("试一个题名", "Try a title"), h(".row", title, author), answers);
}
