// The colour theme follows the system's, until the viewer picks another.

const KEY = 'skilltail-theme';
const THEMES = ['auto', 'light', 'dark'];

/** @param {HTMLElement} button */
export function startTheme(button) {
  let theme = 'auto';
  const apply = () => {
    document.documentElement.dataset.theme = theme;
    button.textContent = `Theme: ${theme}`;
  };
  try {
    theme = localStorage.getItem(KEY) ?? theme;
  } catch {
    // With storage blocked, a choice lasts until the page is closed.
  }
  apply();
  button.addEventListener('click', () => {
    theme = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length];
    apply();
    localStorage.setItem(KEY, theme);
  });
}
