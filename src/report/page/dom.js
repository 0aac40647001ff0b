// What every report starts from.  Text enters a page only as text nodes.
/* exported data, add */
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}
