// What a year has left to review, and what people have settled as not to be filed.

import { download, get } from "../api.js";
import { button, figure, h, hint, row } from "../dom.js";
import { link } from "../session.js";
import { count, STATUSES, t } from "../words.js";

export async function reviewStep({ year }, signal) {
  const which = { year: year || "0" };
  const real = { ...which, without_examples: true };
  const [{ doubtful, accepted, reviewed }, { all: notFiled }, { doubtful: undated }] = await Promise.all(
    [real, { ...which, status: "not_filed" }, { ...real, year: "0" }].map((query) => get("records/counts", query, signal)),
  );
  const listed = (size, status, kind) => figure(count(size), STATUSES[status], link("review", { status, ...real }), kind);
  return {
    done: !doubtful && accepted + reviewed > 0,
    summary: doubtful ? t(`还有 ${count(doubtful)} 条待复核`, `Left to review: ${count(doubtful)}`) : t("没有待复核的记录", "Nothing is left to review"),
    body: [
      h(".figures", listed(doubtful, "doubtful", doubtful ? "doubtful" : ""), listed(accepted, "accepted"), listed(reviewed, "reviewed")),
      year && undated > 0 && h("p.warning", h("a", { href: link("review", { ...real, status: "doubtful", year: "0" }) },
        t(`另有 ${count(undated)} 条年度不详的记录待复核，其中可能有本年度的。`, `Records of no known year left to review, which may be this year's: ${count(undated)}`))),
      notFiled > 0 && notFiledList(notFiled, which),
    ],
  };
}

function notFiledList(size, which) {
  return [
    h(".heading", h("b", t(`${count(size)} 条不归档`, `Not filed: ${count(size)}`)), row(
      h("a.button", { href: link("review", { status: "not_filed", ...which }) }, t("查看", "See them")),
      button(t("下载不归档清单", "Download their list"), () => download("not-filed-list", which)))),
    hint(t("经人工确认不归档的记录。它们不编号，不进目录，也不到期鉴定。", "Records that a person has settled as not to be filed. They get no code, and are in no catalogue or due list.")),
  ];
}
