// Sets a part of a message in bold or as code, wherever a language puts that part. `Marked` draws the result.

/** Unicode keeps these for a program's own use. */
const [STRONG, CODE, END] = ['\ufdd0', '\ufdd1', '\ufdd2'];
const MARKED = new RegExp(`([${STRONG}${CODE}][^${END}]*)${END}`);

export function strong(text: string): string {
  return STRONG + text + END;
}

export function code(text: string): string {
  return CODE + text + END;
}

export function stretches(message: string): { tag?: 'strong' | 'code'; text: string }[] {
  return message
    .split(MARKED)
    .map((text, at) => (at % 2 ? { tag: text.startsWith(STRONG) ? 'strong' : 'code', text: text.slice(1) } : { text }));
}
