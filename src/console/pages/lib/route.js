// The place in the console is the address's fragment, "#/page/part?query", so every view can be bookmarked.

export function route() {
  const [path, query] = location.hash.slice(2).split("?");
  const [page, part = ""] = path.split("/");
  return { page: page || "overview", part, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {string} path @param {Record<string, string | number | null | undefined>} query */
export function hrefOf(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return `#/${path}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

/** This page, with some of its query changed. @param {Record<string, string | number | null>} changes */
export const hrefWith = (changes) => hrefOf(route().page, { ...route().query, ...changes });
