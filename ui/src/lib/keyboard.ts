// Keys that every window treats alike.

/** What a key's code is while an input method has it. */
const TAKEN = 229;

/** Keeps the Enter or Escape that ends an input method's word from the page. WebKit sends it after the composition. */
export function leaveToInputMethod(event: KeyboardEvent): void {
  if (event.isComposing || event.keyCode === TAKEN) event.stopImmediatePropagation();
}

/**
 * Up and Down move the focus through the `data-stop` elements, Enter in the field opens the first result,
 * and typing anywhere goes to the field. `settled` resolves when the results are those of what was typed.
 */
export function steer(event: KeyboardEvent, within: HTMLElement, settled?: () => Promise<void> | undefined): void {
  const field = within.querySelector('input');
  const stops = [...within.querySelectorAll<HTMLElement>('[data-stop]')];
  const { activeElement } = document;
  if (activeElement instanceof HTMLSelectElement) return;
  if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
    event.preventDefault();
    const next = stops.indexOf(activeElement as HTMLElement) + (event.key === 'ArrowDown' ? 1 : -1);
    (next < 0 ? field : stops[next])?.focus();
  } else if (event.key === 'Enter' && activeElement === field && field?.value.trim()) {
    void Promise.resolve(settled?.()).then(() => within.querySelector<HTMLElement>('li [data-stop]')?.click());
  } else if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    field?.focus();
  }
}
