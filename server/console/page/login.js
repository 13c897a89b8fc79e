// Who the page's requests are made as. The password is kept in memory only, so a reload logs out.
import { byId, showError } from "./dom.js";

const dialog = byId("login");
const form = dialog.querySelector("form");
let current = { user: "default", password: "" };
let answer;
let wasDeclined = false;

export const currentLogin = () => current;

/** A header's value is bytes, which the server reads as UTF-8. */
const bytesOf = (text) => String.fromCharCode(...new TextEncoder().encode(text));

/** Not Basic authorization, which a proxy in front may want for itself. */
export const headersOf = ({ user, password }) => ({
  "X-ClickHouse-User": bytesOf(user),
  "X-ClickHouse-Key": bytesOf(password),
});

function conclude() {
  wasDeclined = !dialog.returnValue;
  if (!wasDeclined) current = { user: form.elements.user.value, password: form.elements.password.value };
  form.elements.password.value = "";
  byId("user").textContent = current.password || current.user !== "default" ? current.user : "Log in";
  answer = undefined;
  return !wasDeclined;
}

/** Whether a user and a password were entered. All who ask at once share one dialog. */
export function askLogin(error) {
  answer ??= new Promise((resolve) => {
    showError(dialog.querySelector(".error"), error);
    dialog.returnValue = "";
    dialog.addEventListener("close", () => resolve(conclude()), { once: true });
    dialog.showModal();
  });
  return answer;
}

/** After the server has refused `login`: whether there is another to try. */
export async function replaceLogin(login, error) {
  if (login !== current) return true;
  return !wasDeclined && askLogin(login.password ? error : undefined);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  dialog.close("entered");
});
