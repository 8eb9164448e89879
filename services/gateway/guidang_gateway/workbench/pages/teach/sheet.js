// One sheet of the scheme as a grid. Rows are numbered as in the workbook, the header being 1.

import { button, fill, h, muted, row, table } from "../dom.js";
import { count, t } from "../words.js";

const PAGE_ROWS = 12;
const LONG = ["条款内容", "全部包含", "任一包含", "不包含", "范围", "内容"];
// Stays with its row, which is how a renamed category is known, and is not shown.
const HIDDEN = "标识";
const NARROW = ["类别", "权重", "保管期限", "来源", "条款号", "代码", "等级", "年限"];

export function sheetEditor(sheets, name, mistakenLine, onEdit) {
  const rows = sheets[name];
  const [header] = rows;
  const columns = [...header.keys()].filter((at) => header[at] !== HIDDEN);
  const grid = h(".grid");
  const pager = h(".row");
  const search = h("input.grow", { type: "search", placeholder: t("查找", "Find"), oninput: () => draw(0) });
  const firstCells = (sheet) => sheets[sheet].slice(1).map(([first]) => first);
  const suggestions = {
    类别: name === "类别" ? [] : firstCells("类别"),
    保管期限: firstCells("期限"),
    权重: ["1", "2", "3", "决定"],
    来源: ["本单位", "上级", "其他"],
  };
  const lists = header.map((column, at) =>
    h("datalist", { id: `column-${at}` }, suggestions[column]?.map((value) => h("option", { value }))));

  function line(cells, number, page) {
    const cell = (at) => {
      const value = cells[at];
      const list = suggestions[header[at]] && `column-${at}`;
      const input = LONG.includes(header[at]) ? h("textarea", { value, rows: 1 }) : h("input", { value, list });
      input.ariaLabel = header[at];
      input.oninput = () => {
        cells[at] = input.value;
        onEdit();
      };
      return h("td", input);
    };
    const drop = () => {
      rows.splice(rows.indexOf(cells), 1);
      onEdit();
      draw(page);
    };
    return h(number === mistakenLine ? "tr.mistaken" : "tr",
      h("td.muted", number), columns.map(cell), h("td", button(t("删除", "Delete"), drop, "plain")));
  }

  function draw(wanted) {
    const found = rows.map((cells, at) => [cells, at + 1]).slice(1).filter(([cells]) => columns.map((at) => cells[at]).join(" ").includes(search.value));
    const last = Math.max(Math.ceil(found.length / PAGE_ROWS) - 1, 0);
    const page = Math.min(Math.max(wanted, 0), last);
    const shown = found.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
    const headings = columns.map((at) => header[at]).map((column) => h(NARROW.includes(column) ? "th.narrow" : column === "任一包含" ? "th.wide" : "th", column));
    fill(grid, table([h("th.edge"), ...headings, h("th.edge")], shown.map(([cells, number]) => line(cells, number, page))));
    fill(pager,
      button(t("上一页", "Previous"), () => draw(page - 1), "plain"),
      muted(`${count(page + 1)} / ${count(last + 1)}`),
      button(t("下一页", "Next"), () => draw(page + 1), "plain"));
  }

  function add() {
    rows.push(header.map(() => ""));
    search.value = "";
    onEdit();
    draw(Infinity);
    grid.querySelector("tbody tr:last-child input").focus();
  }

  draw(mistakenLine ? Math.floor((mistakenLine - 2) / PAGE_ROWS) : 0);
  return [row(search, button(t("添加一行", "Add a row"), add), pager), grid, lists];
}
