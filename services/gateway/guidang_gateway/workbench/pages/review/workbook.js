// Reviewing in Excel: the list goes out as a result sheet, and comes back.

import { download, formOf, post } from "../api.js";
import { ask, button, checkbox, figure, fill, h, hint, notify, patiently, table, ticked } from "../dom.js";
import { fileButton } from "../files.js";
import { said } from "../messages.js";
import { count, t } from "../words.js";
import { confirmingShorter } from "./deciding.js";

const CAUSES = {
  stale: t("导出后这条记录已有变动", "The record has changed since the export"),
  unknown: t("找不到这条记录", "No such record"),
  repeated: t("与前面的行重复", "An earlier row has the same record"),
};

export function workbookActions(filter, onImport) {
  return [
    button(t("导出 Excel", "Export"), () => download("records/export", filter), "plain"),
    fileButton(t("导入复核表", "Import"), async (files) => (await importSheet(files)) && onImport()),
  ];
}

async function importSheet(files) {
  const acceptRest = checkbox();
  const report = h(".stack");
  const send = (options) => patiently(
    post("decisions/import", formOf(files), { accept_unchanged: acceptRest.checked, ...options }),
    t("正在读取复核表……", "The sheet is being read…"),
  );
  acceptRest.onchange = async () => {
    acceptRest.disabled = true;
    fill(report, describe(await send({ dry_run: true }).finally(() => (acceptRest.disabled = false))));
  };
  await acceptRest.onchange();
  const content = [
    hint(t("读取“判定类别”“判定期限”和各“识别”列中的改动。", "Changes are read from 判定类别, 判定期限 and the 识别 columns.")),
    report,
    ticked(acceptRest, t("没改动的待复核行我也都看过，一并确认", "I have checked the unchanged doubtful rows too; accept them")),
  ];
  if (!(await ask(t("导入复核表", "Import a reviewed sheet"), content, t("导入", "Import")))) return false;
  const done = await confirmingShorter((confirm_shorter) => send({ confirm_shorter }));
  if (done) {
    notify(t(`已改正 ${count(done.corrected)} 条，确认 ${count(done.accepted)} 条，未导入 ${count(done.refused)} 条`,
      `Corrected ${count(done.corrected)}, accepted ${count(done.accepted)}, refused ${count(done.refused)}`));
  }
  return Boolean(done);
}

function describe({ corrected, accepted, unchanged, refused, problems }) {
  const line = ({ sheet, row, code, detail }) => [`${sheet ?? ""} ${row}`, CAUSES[code] ?? said(detail)];
  return [
    h(".figures",
      figure(count(corrected), t("改正", "Corrected")),
      figure(count(accepted), t("确认", "Accepted")),
      figure(count(unchanged), t("不变", "Unchanged")),
      figure(count(refused), t("不能导入", "Refused"), null, refused ? "failed" : "")),
    refused > 0 && h(".scrolling", table([t("行", "Row"), t("原因", "Why")], problems.map(line))),
  ];
}
