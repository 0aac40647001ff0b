// The small pieces that all pages are made of.
import { messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { refresh } from "../lib/live.js";

export const brand = () => h("div", "brand", h("img", { src: "/pages/icon.svg", alt: "", width: 28, height: 28 }), "fogbell");
/** @param {string} href @param {Child[]} text */
export const link = (href, ...text) => h("a", { href }, text);
/** @param {Tone} tone @param {Child} text */
export const badge = (tone, text) => h("span", `badge ${tone}`, text);
/** @param {Tone} tone @param {Child[]} text */
export const notice = (tone, ...text) => h("div", `notice ${tone}`, text);
/** @param {Child[]} text */
export const aside = (...text) => h("div", "quiet small", text);
/** @param {Child[]} items */
export const bullets = (items, className = "") => h("ul", `bullets ${className}`, items.map((item) => h("li", "", item)));
/** @param {Child[]} items */
export const lines = (items) => h("ul", "lines flush", items.map((item) => h("li", "", item)));
/** @param {string} title @param {Child[]} advice */
export const empty = (title, ...advice) => h("div", "empty", h("strong", "", title), h("div", "quiet", advice));

/** @param {Child} title @param {Child} summary @param {Child[]} controls */
export function heading(title, summary, ...controls) {
  return h("header", "heading", h("div", "", h("h1", "", title), h("p", "quiet", summary)), h("div", "row", controls));
}

/** @param {{title?: Child, corner?: Child}} head @param {Child[]} content */
export function card({ title, corner }, ...content) {
  return h("section", "card", title && h("header", "heading", h("h2", "", title), corner), content);
}

/** Leaves out those without a value. @param {[string, Child][]} pairs */
export function facts(pairs) {
  return h("dl", "facts", pairs.map(([term, value]) => value && [h("dt", "", term), h("dd", "", value)]));
}

/** @param {number} share */
export function meter(share, colour = "") {
  const bar = h("span");
  Object.assign(bar.style, { width: `${100 * share}%`, background: colour });
  return h("span", { class: "meter", "aria-hidden": "true" }, bar);
}

/** @param {Tone} tone @param {string} text */
export function toast(tone, text) {
  const element = notice(tone, h("p", "sentence", text));
  element.onclick = () => element.remove();
  document.getElementById("toasts")?.append(element);
  setTimeout(() => element.remove(), tone === "good" ? 4000 : 12000);
}

/** It ignores clicks while 'act' is under way, and tells of a failure. @param {Child} label @param {() => unknown} act */
export function button(label, act, className = "") {
  const element = h("button", { type: "button", class: className }, label);
  element.onclick = async () => {
    if (element.ariaBusy !== "true") {
      element.ariaBusy = "true";
      try {
        await act();
      } catch (error) {
        toast("bad", messageOf(error));
      }
      await refresh();
      element.ariaBusy = "false";
    }
  };
  return element;
}

/** @param {string} text */
export function copyable(text) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("good", "Copied."));
  return h("div", "copy", h("code", "", text), isSecureContext && button("Copy", copy, "small"));
}
