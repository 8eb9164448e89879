// Choosing files, and saying which of a table's columns is which.

import { formOf, post } from "./api.js";
import { ask, h, hint, labelled, select } from "./dom.js";
import { said } from "./messages.js";
import { FIELDS, LABELS, t } from "./words.js";

const MAPPED = {
  ...FIELDS,
  text: t("正文", "Text"),
  category: LABELS.category,
  retention: LABELS.period,
};

function chooser(take, multiple) {
  const input = h("input.unseen", { type: "file", multiple });
  input.onchange = async () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) await take(files);
  };
  return input;
}

export const fileButton = (label, take) => h("label.button", label, chooser(take, false));

/** `take(files, onProgress)` sends them. */
export function dropZone(title, explanation, take) {
  const bar = h("progress", { hidden: true });

  async function send(files) {
    if (!bar.hidden || !files.length) return;
    Object.assign(bar, { hidden: false, value: 0 });
    try {
      await take(files, (share) => (bar.value = share));
    } finally {
      bar.hidden = true;
    }
  }

  const zone = h("label.drop", chooser(send, true), h("b", title), h("span.muted", explanation), bar);
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = async ({ dataTransfer }) => {
    zone.classList.remove("over");
    const entries = [...dataTransfer.items].map((item) => item.webkitGetAsEntry());
    const folders = entries.some((entry) => entry?.isDirectory);
    await send(folders ? await filesIn(entries.filter(Boolean)) : [...dataTransfer.files]);
  };
  return zone;
}

/** Each file is named by its path, since a folder's name may be its category. */
async function filesIn(entries) {
  const files = [];
  for (const entry of entries.filter(({ name }) => !/^(\.|~\$|Thumbs\.db$|desktop\.ini$)/i.test(name))) {
    if (entry.isFile) {
      const file = await new Promise(entry.file.bind(entry));
      files.push(new File([file], entry.fullPath.slice(1)));
      continue;
    }
    const reader = entry.createReader();
    for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
      files.push(...(await filesIn(some)));
    }
  }
  return files;
}

export const isAboutColumns = (error) => /--column|no column|类别 column/.test(error ?? "");

const letter = (at) => (at < 26 ? "" : letter(Math.floor(at / 26) - 1)) + String.fromCharCode(65 + (at % 26));

/** The mapping that the user chooses, or null. */
export async function askForColumns(file, error) {
  const { columns } = await post("columns", formOf([file]));
  const isUnique = (name) => name && columns.indexOf(name) === columns.lastIndexOf(name);
  const choices = [
    ["auto", t("自动识别", "Find it")],
    ["none", t("没有这一列", "There is none")],
    ...columns.map((name, at) => [`=${isUnique(name) ? name : letter(at)}`, `${letter(at)}　${name}`]),
  ];
  const selects = Object.keys(MAPPED).map((name) => select(choices, "auto", { name }));
  const agreed = await ask(
    t("指定各列的含义", "Say which column is which"),
    [
      h("p", t(`“${file.name}”中有的列认不出，或有两列含义相同。只需指定有问题的那几项。`,
        `Some columns of ${file.name} are unknown, or two mean the same. Set only those.`)),
      h(".fields", selects.map((one) => labelled(MAPPED[one.name], one))),
      hint(said(error)),
    ],
    t("重新读取", "Read it again"),
  );
  const chosen = selects.filter(({ value }) => value !== "auto");
  const mapping = chosen.map(({ name, value }) => [name, value === "none" ? "" : value.slice(1)]);
  return agreed ? Object.fromEntries(mapping) : null;
}
