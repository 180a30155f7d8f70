// Where the main window is.
import type { Destination } from '../lib/types';

export const place: { current: Destination } = $state({ current: { view: 'now' } });

export function go(destination: Destination): void {
  place.current = destination;
}
