// Values that the browser keeps between visits. Where it refuses to, the console works without them.

export function load(name, fallback) {
  try {
    return JSON.parse(localStorage.getItem(`stoa.${name}`)) ?? fallback;
  } catch {
    return fallback;
  }
}

export function store(name, value) {
  try {
    localStorage.setItem(`stoa.${name}`, JSON.stringify(value));
  } catch {
    // The storage is full or forbidden.
  }
}
