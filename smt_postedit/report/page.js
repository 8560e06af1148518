"use strict";

const PAGE_ROWS = 50;
const FEW_ROWS = 15;

// Text only ever enters the page as text nodes.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function plain(cell) {
  return Array.isArray(cell) ? cell.map(([, text]) => text).join(" ").replace(/\s+/g, " ") : cell ?? "";
}

function stretch([mark, text]) {
  const words = text.trim();
  if (mark === "same" || !words) return [text];
  const start = text.indexOf(words);
  const node = element(mark === "old" ? "del" : "ins", { className: mark }, words);
  return [text.slice(0, start), node, text.slice(start + words.length)].filter(Boolean);
}

function cellNode(cell, column) {
  if (Array.isArray(cell)) return element("td", { className: "marked", dir: "auto" }, ...cell.flatMap(stretch));
  if (typeof cell !== "number") return element("td", { className: column.facet ? "facet" : "" }, cell ?? "");
  const digits = { minimumFractionDigits: column.decimals ?? 0, maximumFractionDigits: column.decimals ?? 0 };
  return element("td", { className: "number" }, cell.toLocaleString("en", { ...digits, signDisplay: "negative" }));
}

class TableView {
  constructor(section, { columns, rows }) {
    Object.assign(this, { columns, rows, order: rows.map((_, index) => index), first: 0 });
    this.search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
    this.search.oninput = () => this.filter();
    this.menus = columns.flatMap((column, index) => (column.facet ? this.menu(column, index) : []));
    this.count = element("output");
    this.previous = element("button", { onclick: () => this.show(this.first - PAGE_ROWS) }, "Previous");
    this.next = element("button", { onclick: () => this.show(this.first + PAGE_ROWS) }, "Next");
    this.headings = columns.map((column, index) => {
      const button = element("button", { onclick: () => this.sort(index) }, column.heading);
      return element("th", { scope: "col", className: column.decimals === null ? "" : "number" }, button);
    });
    this.body = element("tbody");
    if (rows.length > FEW_ROWS) {
      const controls = [this.search, ...this.menus.map(({ node }) => node), this.count, this.previous, this.next];
      section.append(element("div", { className: "controls" }, ...controls));
    }
    const head = element("thead", {}, element("tr", {}, ...this.headings));
    section.append(element("div", { className: "scroller" }, element("table", {}, head, this.body)));
    this.filter();
  }

  menu(column, index) {
    const values = [...new Set(this.rows.map((row) => row[index]))].filter(Boolean).sort();
    const options = [new Option(`${column.heading}: all`, ""), ...values.map((value) => new Option(value, value))];
    const node = element("select", { ariaLabel: column.heading, onchange: () => this.filter() }, ...options);
    return values.length ? [{ node, index }] : [];
  }

  sort(index) {
    const numeric = this.columns[index].decimals !== null;
    const current = this.headings[index].getAttribute("aria-sort");
    const descending = current ? current === "ascending" : numeric;
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[index].setAttribute("aria-sort", descending ? "descending" : "ascending");
    const last = descending ? -Infinity : Infinity;
    const keys = this.rows.map((row) => (numeric ? row[index] ?? last : String(plain(row[index])).toLowerCase()));
    const sign = descending ? -1 : 1;
    this.order.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : a - b));
    this.filter();
  }

  filter() {
    const wanted = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = this.menus.filter(({ node }) => node.value).map(({ node, index }) => [index, node.value]);
    if (wanted.length) this.texts ??= this.rows.map((row) => row.map(plain).join("\t").toLowerCase());
    this.found = this.order.filter(
      (row) =>
        chosen.every(([index, value]) => this.rows[row][index] === value) &&
        wanted.every((word) => this.texts[row].includes(word)),
    );
    this.show(0);
  }

  show(first) {
    const shown = this.found.slice(first, first + PAGE_ROWS);
    const cells = (row) => this.rows[row].map((cell, index) => cellNode(cell, this.columns[index]));
    this.first = first;
    this.body.replaceChildren(...shown.map((row) => element("tr", {}, ...cells(row))));
    const [from, to, total] = [first + 1, first + shown.length, this.found.length].map((n) => n.toLocaleString("en"));
    this.count.value = shown.length ? `${from}–${to} of ${total}` : "Nothing matches";
    this.previous.disabled = first === 0;
    this.next.disabled = first + PAGE_ROWS >= this.found.length;
  }
}

const sections = document.querySelectorAll("section");
JSON.parse(document.getElementById("tables").textContent).forEach((data, index) => new TableView(sections[index], data));
