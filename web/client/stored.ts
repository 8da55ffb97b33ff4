/** A browser may refuse to store anything; the page then remembers only until the page closes. */
export function read(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/** Returns whether the value is kept. */
export function write(key: string, value: string): boolean {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

export function readJSON<Value>(key: string, otherwise: Value): Value {
  try {
    return JSON.parse(read(key) ?? "") ?? otherwise;
  } catch {
    return otherwise;
  }
}
