// The only module that imports Tauri. Commands and events are typed by the generated `types.ts`.
import { invoke } from '@tauri-apps/api/core';
import { listen } from '@tauri-apps/api/event';
import { getCurrentWindow } from '@tauri-apps/api/window';

import type { ApiError, Commands, Events, WindowKind } from './types';

export const windowKind = getCurrentWindow().label as WindowKind;

/** Calls a Rust command. It rejects with an `ApiError`. */
export function call<Name extends keyof Commands>(
  name: Name,
  ...[input]: Parameters<Commands[Name]>
): Promise<ReturnType<Commands[Name]>> {
  return invoke(name, input);
}

/** Listens until the returned function is called. */
export function on<Name extends keyof Events>(name: Name, handle: (payload: Events[Name]) => void): () => void {
  const listening = listen<Events[Name]>(name, (event) => handle(event.payload));
  return () => void listening.then((stop) => stop());
}

/** Whatever was thrown, in the shape of the engine's errors. */
export function asApiError(thrown: unknown): ApiError {
  const isOurs = typeof thrown === 'object' && thrown !== null && 'kind' in thrown;
  return isOurs ? (thrown as ApiError) : { kind: 'failed', message: String(thrown), cause: null, hint: null };
}
