// Deleting a record or a batch, once the admin has seen what goes and what stays.

import { get, remove } from "./api.js";
import { captionOf } from "./captions.js";
import { ask, h, hint, notify } from "./dom.js";
import { link } from "./session.js";
import { count, short, t } from "./words.js";

const RECORDS_SHOWN = 10;
const RECORD_FILES = {
  deleted: t(
    "保存的原件一并删除。若这条记录是目录中的一行，删除的是整个目录文件，其余各行的记录保留。",
    "The stored original is deleted too. For a row of a catalogue that is the whole file, though the other rows' records stay.",
  ),
  repacked: t("它的原件将从保存的 ZIP 中删去，包内其他文件保留。", "Its original is taken out of the stored ZIP, whose other files stay."),
  blanked: t("它与别的记录同在一个文件里：属于它的那几页将换成空白页，其余各页保留。",
    "It shares a stored file with other records. Its own pages are blanked there, and theirs stay."),
};

/** Resolves to whether it is gone. */
export const deleteRecord = (id, title) => deleteAfterAsking(`records/${id}`, {
  question: t("删除这条记录？", "Delete this record?"),
  done: t("记录已删除", "The record is deleted"),
  describe: ({ reviewed, numbered, file }) => [
    t(`将永久删除“${title}”及其修改记录。`, `This removes “${title}” and its history for good.`),
    numbered > 0 ? t("它已有档号。", "It has an archival code.") : reviewed > 0 && t("它已经人工复核。", "A person has reviewed it."),
    RECORD_FILES[file],
  ],
});

/** Resolves to whether it is gone. */
export const deleteBatch = ({ id, name }) => deleteAfterAsking(`batches/${id}`, {
  question: t("删除误传的批次？", "Delete this batch?"),
  done: t("批次已删除", "The batch is deleted"),
  // Asked before its records are counted, so that a batch that has finished is counted whole.
  state: () => get(`tasks/${id}`),
  describe: ({ records, reviewed, numbered }, { finished_at }) => [
    !finished_at && t(`“${name ?? id}”还在处理，总条数尚未确定。删除会停止处理，并永久删除其中的全部文件和记录，包括还没有读到的。`,
      `${name ?? id} is still being read and classified. Deleting it stops that, and removes all its files and records for good, also those not yet read.`),
    finished_at
      ? t(`将永久删除“${name ?? id}”的 ${count(records)} 条记录（已复核 ${count(reviewed)} 条，已编号 ${count(numbered)} 条）。`,
        `This removes the records of ${name ?? id} for good: ${count(records)}, with ${count(reviewed)} reviewed and ${count(numbered)} numbered.`)
      : records > 0 && t(`目前已有 ${count(records)} 条记录（已复核 ${count(reviewed)} 条，已编号 ${count(numbered)} 条）。`,
        `Its records so far: ${count(records)}, with ${count(reviewed)} reviewed and ${count(numbered)} numbered.`),
    t("保存的原件一并删除，日志中只留下批次的名称和条数。", "The stored originals are deleted too. The log keeps only the batch's name and counts."),
  ],
});

async function deleteAfterAsking(path, { question, done, state, describe }) {
  try {
    const progress = await state?.();
    const deletion = await get(`${path}/deletion`);
    const content = [
      describe(deletion, progress).map((sentence) => sentence && h("p", sentence)),
      holders(deletion.snapshots),
      hint(t("删除会记入日志，已用的档号不再发放。", "The deletion is logged, and archival codes are not given again.")),
    ];
    if (!(await ask(question, content, t("删除", "Delete"), true))) return false;
    const confirmed = { confirm_numbered: deletion.numbered > 0 };
    try {
      await remove(path, confirmed);
    } catch (error) {
      if (error.code !== "shared_original") throw error;
      if (!(await askAboutOthers(error))) return false;
      await remove(path, { ...confirmed, confirm_shared: true });
    }
  } catch (error) {
    if (error.code === "joined") return explainJoined(error);
    // Someone else was quicker, or an earlier try got through and its answer was lost.
    if (error.status !== 404) throw error;
  }
  notify(done);
  return true;
}

/** Each closes the dialog that it stands in. */
async function linksTo(ids) {
  const found = await Promise.allSettled(ids.slice(0, RECORDS_SHOWN).map((id) => get(`records/${id}`)));
  const line = ({ record }) => h("a", {
    href: link("review", { status: "all", q: record.fields.title?.slice(0, 100) ?? record.id }),
    onclick: ({ target }) => target.closest("dialog").close(),
  }, captionOf(record));
  return found.map(({ value }) => value && line(value));
}

async function askAboutOthers({ records, ids, damaged }) {
  return ask(t("别的记录会失去原件，仍要删除？", "Other records would lose their originals. Delete it anyway?"), [
    h("p", t(`还没有删除任何内容。它所在的文件无法拆开，下列 ${count(records)} 条记录的原件或尚未读入的内容会随之永久删除。`,
      `Nothing has been deleted yet. Its file cannot be taken apart, so these records would lose their originals, or what is still unread of them, for good: ${count(records)}.`)),
    damaged && h("p", t("该文件在存储中已损坏或丢失。请先让管理员用 guidang files restore 从备份修复。",
      "The file is damaged or missing in the store. First have it mended from a backup, with guidang files restore.")),
    await linksTo(ids),
  ], t("仍然删除", "Delete anyway"), true);
}

/** Resolves to false: the batch stays. */
async function explainJoined({ records, ids }) {
  return ask(t("这个批次还不能删除", "This batch cannot be deleted yet"), [
    h("p", t(`有 ${count(records)} 件同时含有本批次和别处的页面，所以什么也没有删除。请先在“复核”页按 P 把它们拆开，或删除它们。`,
      `Items that have pages both in this batch and outside it: ${count(records)}. Nothing was deleted. First split them in Review, with P, or delete them.`)),
    await linksTo(ids),
  ]);
}

function holders(snapshots) {
  return snapshots.length > 0 && h(
    "p",
    t("这些版本的样例中还有它的文字：", "These snapshots hold its text among their examples: "),
    snapshots.map((version, at) => [at > 0 && " ", h("code", short(version))]),
    t("。删除后重新训练一个版本，再删除这些版本，其中的文字也就清除了。",
      ". Training a new one afterwards, and deleting these, removes the text from them too."),
  );
}
