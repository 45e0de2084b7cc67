// The sign-in form. The token travels in a header, so it never reaches the address or its history.

import { byId, setText } from './dom.js';

/** @param {() => void} signedIn */
export function startLogin(signedIn) {
  const input = /** @type {HTMLInputElement} */ (byId('token'));
  byId('login').addEventListener('submit', async (event) => {
    event.preventDefault();
    const token = input.value.trim();
    let fault = 'That is not the token.';
    try {
      if (/^[!-~]+$/.test(token)) {
        const response = await fetch('api/v1/login', { method: 'POST', headers: { Authorization: `Bearer ${token}` } });
        if (response.ok) fault = '';
        else if (response.status !== 401) fault = `The server answered with status ${response.status}.`;
      }
    } catch {
      fault = 'skilltail is not answering; check that it is still running.';
    }
    setText(byId('login-fault'), fault);
    if (fault) return input.select();
    input.value = '';
    signedIn();
  });
}
