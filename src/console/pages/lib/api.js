// Calls the API as the user who is logged in.

/** @type {Session} */
export const session = { user: "", role: "viewer", csrf: "", capture: false, version: "" };

export const isAnalyst = () => session.role === "analyst";
/** A console for captures has no sensor to give orders to. */
export const canCommand = () => isAnalyst() && !session.capture;

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 if there was no answer. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
async function call(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": session.csrf };
  const response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new ApiError("The console does not answer.", 0);
  });
  if (response.status === 401 && session.user) {
    location.reload(); // The session has ended, so this shows the login and keeps the place.
  }
  const answer = await response.json().catch(() => null);
  if (!response.ok || !answer) {
    throw new ApiError(answer?.error ?? `The console answered with status ${response.status}.`, response.status);
  }
  return answer;
}

/** @param {string} path @param {Fields} [query] */
export const get = (path, query) => call("GET", query ? `${path}?${new URLSearchParams(query)}` : path);
/** @param {string} path @param {object} [body] */
export const post = (path, body = {}) => call("POST", path, body);
/** @param {string} path */
export const remove = (path) => call("DELETE", path);
