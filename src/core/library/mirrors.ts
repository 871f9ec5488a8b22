// A mirror is another device's originals file, byte for byte. Its name says so, since its header describes that device.

export const mirrorName = (stream: string, device: string): string => `${stream}@${device}`;

/** Undefined for the name of one of this library's own sources. */
export const deviceOfMirror = (name: string): string | undefined => name.split('@')[1];
