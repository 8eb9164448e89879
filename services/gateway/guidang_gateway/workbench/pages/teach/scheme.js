// Editing the scheme's sheets. Saving makes a candidate; nothing goes live from here.

import { download, formOf, get, post } from "../api.js";
import { ask, button, card, fill, h, hint, muted, row } from "../dom.js";
import { fileButton } from "../files.js";
import { said } from "../messages.js";
import { go, session } from "../session.js";
import { count, t } from "../words.js";
import { sheetEditor } from "./sheet.js";
import { tryCard } from "./try.js";

// In the order of the tabs, with their English names and a line of help.
const SHEETS = {
  主题词: ["Subject terms", t("题名中出现的词指向一个类别。权重 1 到 3；“决定”表示一出现就定类。", "A term in a title speaks for a category, with weight 1 to 3, or 决定 to settle it.")],
  保管期限表: ["Schedule", t("词语之间用顿号分隔。几条同时适用时取最长的期限。“任一包含”填 * 表示所有题名。", "Separate terms with 、. Where several clauses apply, the longest period stands. * under 任一包含 means every title.")],
  留存词: ["Lasting terms", t("题名中出现这些词时不直接定为定期，交人工复核。", "A title with one of these goes to review instead of getting a short period.")],
  非规范词: ["Variants", t("主题词的其他说法。", "Other wordings of a subject term.")],
  责任者: ["Authors", t("发文部门指向的类别。", "The category that an issuing office speaks for.")],
  文号代字: ["Number codes", t("文号中的代字指向的类别。", "The category that a code in a document number speaks for.")],
  停用词: ["Stop words", t("不参与分类的词。", "Words that say nothing of the category.")],
  范围外词: ["Outside terms", t("题名中出现这些词时交人工复核。", "A title with one of these goes to review, as outside the scheme.")],
  类别: ["Categories", t("代码用于档号。在原行改名，样例和记录会随之改名；新类别请另加一行。", "The code stands in archival codes. Rename a category in its row, and its examples and records follow; add a row for a new one.")],
  期限: ["Periods", t("等级越高保存越久。", "A higher rank is kept longer.")],
  机构: ["Organisations", t("用来判断文件来自本单位、上级还是其他单位。", "Tells your own papers from a superior's and from others'.")],
  示例: ["Examples", t("方案自带的样例题名。", "Titles that come with the scheme.")],
  说明: ["About", ""],
};

// It outlives a visit to another screen, and a candidate that is not activated.
let draft = null;
addEventListener("beforeunload", (event) => draft?.isUnsaved && event.preventDefault());

function idleClauses([header, ...rows]) {
  const cell = (cells, column) => cells[header.indexOf(column)].trim();
  return rows.filter((cells) => !cell(cells, "全部包含") && !cell(cells, "任一包含")).map((cells) => cell(cells, "条款号")).filter(Boolean);
}

export async function schemeScreen(main, parameters, signal) {
  const { version } = session.scheme;
  if (draft?.version !== version && !draft?.isUnsaved) {
    draft = { version, sheet: "主题词", ...(await get(`schemes/${version}`, { format: "sheets" }, signal)) };
  }
  const [tabs, editor, mistakes, notice] = [h(".batches"), h(".stack"), h(".stack"), h(".stack")];
  const save = button(t("保存为候选版本", "Save as a candidate"), () => submit({ sheets: draft.sheets }), "primary");
  const discard = button(t("放弃修改", "Discard"), async () => {
    if (!(await ask(t("放弃所有修改？", "Discard your edits?"), null, t("放弃", "Discard"), true))) return;
    draft = null;
    go("scheme");
  }, "plain");

  function drawTabs() {
    const idle = idleClauses(draft.sheets.保管期限表).join("、");
    fill(notice, idle && draft.sheet === "保管期限表" && hint(t(
      `条款 ${idle} 的“全部包含”和“任一包含”都没有填词，暂不生效。`,
      `Clauses that do not apply yet, having no terms in 全部包含 or 任一包含: ${idle}.`)));
    save.disabled = discard.hidden = !draft.isEdited;
    fill(tabs, Object.entries(SHEETS).map(([name, [inEnglish]]) =>
      h("button", { "aria-current": name === draft.sheet, onclick: () => open(name) },
        h("b", t(name, inEnglish)), muted(count(draft.sheets[name].length - 1)))));
  }

  function open(name, line = null) {
    draft.sheet = name;
    const edited = () => {
      draft.isEdited = draft.isUnsaved = true;
      drawTabs();
    };
    fill(editor, hint(SHEETS[name][1]), sheetEditor(draft.sheets, name, line, edited));
    editor.querySelector(".mistaken input")?.focus();
    drawTabs();
  }

  async function submit(body) {
    const isUpload = body instanceof FormData;
    try {
      const job = await post("jobs/scheme", body, { base: version });
      if (!isUpload) draft.isUnsaved = false;
      go("teach", { job: job.id });
    } catch (error) {
      if (error.code !== "scheme") throw error;
      const line = ({ sheet, row: number, message }) => {
        const place = `${sheet}${number ? t(` 第 ${number} 行`, `, row ${number}`) : ""}`;
        return h("p", isUpload ? h("b", place) : button(place, () => open(sheet, number), "plain"), "　", said(message));
      };
      fill(mistakes, h(".mistakes.scrolling", h("b", t("方案有错，尚未保存：", "The scheme has mistakes, and is not saved:")), error.mistakes.map(line)));
    }
  }

  const actions = row(
    discard,
    button(t("下载 Excel", "Download"), () => download(`schemes/${version}`, { format: "xlsx" })),
    fileButton(t("上传 Excel", "Upload"), (files) => submit(formOf(files))),
    save,
  );
  fill(
    main,
    card(null, tabs),
    h(".stack",
      card(null,
        h(".heading", h("h2", session.scheme.name || t("分类方案", "Scheme")), actions),
        draft.version !== version && h("p.wrong", t("修改期间启用了别的版本，保存会盖掉那个版本对方案的改动。", "Another version has become active; saving drops its changes to the scheme.")),
        mistakes, editor, notice),
      tryCard([version], signal)),
  );
  open(draft.sheet);
}
