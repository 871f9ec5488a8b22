// A ref is `agent:id`. The id may have colons of its own.

export const agentOfRef = (ref: string): string => ref.split(':', 1)[0] ?? '';

/** With its `~hash`, if the ref has one. */
export const idOfRef = (ref: string): string => ref.slice(ref.indexOf(':') + 1);

const SUFFIX = /~(?:[\da-f]{6}|[\da-f]{8})$/;

/** For one of several conversations under one id. `hash` is in hexadecimal. */
export const partedRef = (plainRef: string, hash: string): string => `${plainRef}~${hash.slice(0, 8)}`;

export const withoutSuffix = (ref: string): string => ref.replace(SUFFIX, '');

/** Release 0.1 made its suffixes of six digits, from where a copy was stored. */
export const isReleasedPartedRef = (ref: string): boolean => /~[\da-f]{6}$/.test(ref);
