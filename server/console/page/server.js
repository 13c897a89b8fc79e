// Requests to the server that the page came from.
import { currentLogin, headersOf, replaceLogin } from "./login.js";

const ENDPOINT = new URL("..", import.meta.url);
const READONLY = 164;
const SETTING_CONSTRAINT_VIOLATION = 452;
const AUTHENTICATION_FAILED = 516;

export class ServerError extends Error {
  constructor(text) {
    super(text.trim());
    this.code = Number(/^Code: (\d+)/.exec(text)?.[1]);
  }
}

export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return `play-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** The response to `sql`, once its status is known to be good. `parameters` go into the URL. */
export async function post(sql, parameters, signal) {
  const login = currentLogin();
  const request = { method: "POST", headers: headersOf(login), body: sql, signal };
  let response;
  try {
    response = await fetch(`${ENDPOINT}?${new URLSearchParams(parameters)}`, request);
  } catch (error) {
    throw signal?.aborted ? error : new Error(`The server at ${ENDPOINT.host} does not answer.`);
  }
  if (response.ok) return response;
  const error = new ServerError(await response.text());
  if (error.code === AUTHENTICATION_FAILED && (await replaceLogin(login, error))) return post(sql, parameters, signal);
  throw error;
}

const escapeValue = (value) => String(value).replace(/[\\\t\n]/g, "\\$&");

/** One of the page's own queries, kept out of the query log. `values` fill its {name:Type}. Rows hold strings. */
export async function select(sql, values = {}, settings = {}) {
  const parameters = { default_format: "JSONStringsEachRow", ...settings };
  for (const [name, value] of Object.entries(values)) parameters[`param_${name}`] = escapeValue(value);
  const response = await post(sql, { ...parameters, log_queries: 0 }).catch((error) => {
    if (error.code !== READONLY && error.code !== SETTING_CONSTRAINT_VIOLATION) throw error;
    return post(sql, parameters);
  });
  const text = await response.text();
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Whether the user may read the server's metrics and samples. */
export async function isAdministrator() {
  const [user] = await select("SELECT is_admin FROM system.users WHERE name = currentUser()");
  return user?.is_admin === "1";
}
