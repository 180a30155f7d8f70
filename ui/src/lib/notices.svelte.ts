// What came of the last thing that the person did.
import { asApiError } from './backend';
import type { ApiError } from './types';

const SHOWN_FOR_MS = 5000;

export const notice: { done?: string; error?: ApiError } = $state({});
let timer: number | undefined;

export function dismiss(): void {
  clearTimeout(timer);
  notice.done = notice.error = undefined;
}

/** Good news leaves by itself. */
export function announce(done: string): void {
  dismiss();
  notice.done = done;
  timer = window.setTimeout(dismiss, SHOWN_FOR_MS);
}

/** Waits for an action. If it fails, the error stays until the person does something else, and the result is undefined. */
export async function attempt<T>(action: Promise<T>): Promise<T | undefined> {
  notice.error = undefined;
  try {
    return await action;
  } catch (thrown) {
    dismiss();
    notice.error = asApiError(thrown);
    return undefined;
  }
}

export async function copy(text: string, done: string): Promise<void> {
  await attempt(navigator.clipboard.writeText(text).then(() => announce(done)));
}
