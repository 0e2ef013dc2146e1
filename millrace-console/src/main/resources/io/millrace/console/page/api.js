// Calls the console. Paths are relative, so that the page also works behind a proxy's prefix.

const TOKEN = 'millrace.console.token';

/** The console answered, but with an error. */
class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export const useToken = token => sessionStorage.setItem(TOKEN, token);

export async function get(path, timeoutMs, reviver) {
  const response = await fetch(path, {
    headers: hasToken() ? {Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}`} : {},
    cache: 'no-store',
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => {
    throw new Error('The application has stopped, or cannot be reached.');
  });
  if (response.ok) return JSON.parse(await response.text(), reviver);
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.message ?? `The answer was HTTP ${response.status}.`);
}
