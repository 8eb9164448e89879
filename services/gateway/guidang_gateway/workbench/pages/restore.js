// What an admin must confirm before work goes on with a register that was restored from a backup.

import { post } from "./api.js";
import { ask, button, card, checkbox, fill, h, hint, muted, notify, row, table, ticked } from "./dom.js";
import { roleName } from "./people.js";
import { redraw } from "./redraw.js";
import { go } from "./session.js";
import { moment, t } from "./words.js";

export function restoreScreen(main, { restored_at, last_codes, tokens }) {
  const codes = codesCard(last_codes);
  const revoking = new Map(tokens.map(({ name }) => [name, checkbox()]));

  async function confirm() {
    if (!codes.element.reportValidity()) return;
    const request = { last_codes: codes.corrected(), revoke: [...revoking.keys()].filter((name) => revoking.get(name).checked) };
    if (!(await ask(t("确认并恢复使用？", "Confirm, and go on?"), summary(request), t("确认", "Confirm"), true))) return;
    try {
      // Each box says which kind it is for.
      await post("restore/confirm", { ...request, confirm_new_series: true });
    } catch (error) {
      // It has been confirmed already, as by an earlier try whose answer was lost. If that revoked a token, it is 404.
      if ([404, 409].includes(error.status)) redraw();
      throw error;
    }
    notify(t("已确认，可以照常工作了。", "It is confirmed, and work can go on."));
    go("start");
  }

  const line = ({ name, role, created_at }) => [name, roleName(role), moment(created_at), ticked(revoking.get(name), t("停用", "Revoke"))];
  fill(
    main,
    card(t("登记库已从备份恢复", "The register has been restored from a backup"),
      h("p", t(`${moment(restored_at)} 起使用的是一份备份，它不知道备份之后发生的事。请核对下面两项。确认之前不能编号，其他人和扫描仪也不能使用。`,
        `Since ${moment(restored_at)} a backup has been in use, and it knows nothing of what happened after it was made. Check the two lists below. Until then nothing is numbered, and other people and scanners are kept out.`)),
      h("p", t("备份之后收的文件要重新上传，做过的复核要重做，删除过的记录要再删一次。",
        "Files that came after the backup must be sent again, decisions made again, and deleted records deleted again."))),
    codes.element,
    card(t("二、核对令牌", "2. Check the tokens"),
      h("p", t("这些令牌在备份时有效。此后停用过的，请再次勾选“停用”；此后发放的，确认后到“人员”页重新发放。",
        "These were valid at the time of the backup. Tick any that has been revoked since. Those issued since must be issued again, on the People screen.")),
      tokens.length ? table([t("姓名", "Name"), t("角色", "Role"), t("发放时间", "Issued"), ""], tokens.map(line)) : hint(t("备份中没有有效的令牌。", "The backup has no valid token."))),
    h(".row.end", button(t("核对完毕，恢复使用", "Both are checked; go on"), confirm, "primary")),
  );
}

/** With a slip in any other part it would begin a new series, and leave its own where it was. */
function differsInOneNumberAtMost(code, known) {
  const [parts, knownParts] = [code, known].map((one) => one.split(/(\d+)/));
  const changed = [...parts.keys()].filter((at) => parts[at] !== knownParts[at]);
  return parts.length === knownParts.length && changed.length <= 1 && changed.every((at) => at % 2);
}

function codeBox(known = "") {
  const input = h("input", { value: known, maxLength: 200, "aria-label": t("实际的最后档号", "The real last code") });
  input.oninput = () => input.setCustomValidity(!known || differsInOneNumberAtMost(input.value.trim(), known)
    ? ""
    : t("这里只改件号。别的系列请用“添加一个系列”。", "Change only the item number here. For another series, use Add a series."));
  return input;
}

function codesCard(known) {
  const list = table([t("备份中的最后档号", "The last code in the backup"), t("实际的最后档号", "The real last code")], known.map((code) => [h("code", code), codeBox(code)]));
  const add = () => {
    const input = codeBox();
    list.tBodies[0].append(h("tr", h("td", muted(t("备份中没有的系列", "A series that the backup lacks"))), h("td", input)));
    input.focus();
  };
  return {
    element: h("form.card", { onsubmit: (event) => event.preventDefault() },
      h("h2", t("一、核对档号", "1. Check the archival codes")),
      h("p", t("请对照最近打印的归档文件目录或档案盒。某个系列已经编到更大的件号，就把右栏改成那个档号；备份之后才开始的系列，请添加它的最后一个档号。以后的编号接在其后，同一个档号就不会发给两份文件。",
        "Compare them with the last printed catalogue, or with the boxes. Where a series has got further, put its last code on the right, and add the last code of any series that was begun since. Numbering goes on after these, so that no code is given twice.")),
      list,
      row(button(t("添加一个系列", "Add a series"), add)),
      hint(t("件号只会往后调，改小不起作用。备份之后编过号的文件在这里没有档号，再次编号时会得到新的档号。",
        "A series never goes back, so a lower number changes nothing. A document that was numbered after the backup has no code here, and gets a new one when it is numbered again."))),
    corrected: () => [...list.querySelectorAll("input")].map(({ value }) => value.trim()).filter((code) => code && !known.includes(code)),
  };
}

function summary({ last_codes, revoke }) {
  return [
    last_codes.length
      ? [h("p", t("编号将接在这些档号之后：", "Numbering will go on after these codes:")), row(last_codes.map((code) => h("code", code)))]
      : h("p", t("没有改动任何档号：备份之后没有编过号。", "No code is corrected: nothing was numbered after the backup.")),
    h("p", revoke.length ? t(`停用令牌：${revoke.join("、")}。`, `Tokens to revoke: ${revoke.join(", ")}.`) : t("不停用任何令牌。", "No token is revoked.")),
    hint(t("件号调大之后不能再调小。", "A series that has been moved on cannot be moved back.")),
  ];
}
