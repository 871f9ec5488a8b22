// A ref is `agent:id`. The id may have colons of its own.

export const agentOfRef = (ref: string): string => ref.split(':', 1)[0] ?? '';

/** With its `~hash`, if the ref has one. */
export const idOfRef = (ref: string): string => ref.slice(ref.indexOf(':') + 1);
