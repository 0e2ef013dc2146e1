// Calls the console. Paths are relative, so that the page also works behind a proxy's prefix.

const TOKEN = 'millrace.console.token';

/** The console answered, but with an error. */
class Refusal extends Error {
  /** The code is given only if the API has advice, for which the page has its own words. */
  constructor(status, message, code) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export const useToken = token => sessionStorage.setItem(TOKEN, token);

export async function get(path, timeoutMs, reviver) {
  // No token has other characters, and a header cannot carry some of them.
  if (hasToken() && !/^[!-~]+$/.test(sessionStorage.getItem(TOKEN))) throw new Refusal(401, 'The token is wrong.');
  const response = await fetch(path, {
    headers: hasToken() ? {Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}`} : {},
    cache: 'no-store',
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(failure => {
    throw new Error(failure.name === 'TimeoutError'
      ? `No answer came in ${timeoutMs / 1000} s.`
      : 'The application has stopped, or cannot be reached.');
  });
  if (response.ok) return JSON.parse(await response.text(), reviver);
  // A message also advises on the API's parameters, which this page does not have.
  const {error, problem, message} = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem ?? message ?? `The answer was HTTP ${response.status}.`, problem === message ? null : error);
}
