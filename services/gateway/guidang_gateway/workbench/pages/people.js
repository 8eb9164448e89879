// Issuing and revoking tokens.

import { get, post, remove } from "./api.js";
import { ask, button, card, checkbox, fill, form, h, hint, labelled, muted, row, select, table, ticked } from "./dom.js";
import { fondsCard, fondsLabel } from "./fonds.js";
import { go, session } from "./session.js";
import { moment, t } from "./words.js";

const ROLES = {
  reviewer: [t("复核员", "Reviewer"), t("收件、复核、训练候选版本、装盒、打印、移交、提出和批准鉴定意见", "sends, reviews, trains candidates, boxes, prints, hands over, and proposes or approves disposals")],
  admin: [t("管理员", "Admin"), t("另可启用版本、编号、删除批次、发放令牌", "also activates, numbers, deletes and issues tokens")],
  intake: [t("扫描仪等程序", "Intake"), t("只能提交文件并读取自己的结果", "a program that sends documents and reads its own")],
  monitor: [t("监控", "Monitor"), t("只能读取运行状态", "reads status and metrics")],
};

export const roleName = (role) => ROLES[role][0];

/** The clipboard's own interface is there only on https and on this machine, and may be denied. */
async function copy(input) {
  input.focus();
  input.select();
  try {
    await navigator.clipboard.writeText(input.value);
    return true;
  } catch {
    return document.execCommand("copy");
  }
}

function showToken({ name, token }) {
  const secret = h("input.secret.grow", { readOnly: true, value: token, "aria-label": t("令牌", "Token"), onfocus: () => secret.select() });
  const outcome = h("p.hint", { role: "status" });
  const copyButton = button(t("复制", "Copy"), async () =>
    fill(outcome, (await copy(secret)) ? t("已复制", "Copied") : t("未能复制，请按 Ctrl+C", "It was not copied; press Ctrl+C")), "primary");
  const closed = ask(t(`${name} 的令牌`, `The token for ${name}`),
    [row(secret, copyButton), outcome, hint(t("请现在复制并交给本人，关闭后无法再次查看。", "Copy it now; it is not shown again."))]);
  // Not Close, where a second Enter would lose the token unseen.
  copyButton.focus();
  return closed;
}

export async function peopleScreen(main, parameters, signal) {
  const { tokens } = await get("tokens", {}, signal);
  const name = h("input", { name: "name", required: true, maxLength: 64 });
  const role = select(Object.entries(ROLES).map(([code, [label]]) => [code, label]), "reviewer");
  const several = session.allFonds.length > 1;
  const limits = session.allFonds.map((fonds) => ({ fonds, box: checkbox(fonds === session.fonds) }));
  const everywhere = checkbox(!several);
  everywhere.onchange = () => limits.forEach(({ box }) => (box.disabled = everywhere.checked));

  async function issue() {
    const fonds = everywhere.checked ? null : limits.filter(({ box }) => box.checked).map((one) => one.fonds.code);
    if (fonds?.length === 0) return ask(t("请至少勾选一个全宗", "Tick at least one fonds"));
    const issued = await post("tokens", { name: name.value.trim(), role: role.value, fonds });
    await showToken(issued);
    go("people");
  }

  async function revoke(token) {
    if (!(await ask(t(`停用 ${token.name} 的令牌？`, `Revoke the token of ${token.name}?`), null, t("停用", "Revoke"), true))) return;
    await remove(`tokens/${encodeURIComponent(token.name)}`);
    go("people");
  }

  const line = (token) => [token.name, [roleName(token.role), token.fonds && muted(`　${token.fonds.join(", ")}`)], moment(token.created_at),
    token.revoked_at ? muted(t("已停用　", "Revoked "), moment(token.revoked_at)) : button(t("停用", "Revoke"), () => revoke(token), "plain")];
  const liveFirst = tokens.sort((one, other) => Boolean(one.revoked_at) - Boolean(other.revoked_at));
  fill(
    main,
    form(".card", issue, h("h2", t("发放令牌", "Issue a token")),
      labelled(t("姓名（会记在每次复核上）", "Name (recorded with each decision)"), name), labelled(t("角色", "Role"), role),
      several && h(".stack", limits.map(({ fonds, box }) => ticked(box, fondsLabel(fonds))),
        ticked(everywhere, t("所有全宗，包括以后添加的", "Every fonds, later ones too"))),
      h("button.primary", t("发放", "Issue")),
      h("div", Object.values(ROLES).map(([label, rights]) => hint(h("b", label), "　", rights)))),
    h(".stack",
      card(t("人员和程序", "People and programs"), table([t("姓名", "Name"), t("角色", "Role"), t("发放时间", "Issued"), ""], liveFirst.map(line))),
      fondsCard()),
  );
}
