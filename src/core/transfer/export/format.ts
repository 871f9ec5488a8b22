// Both ends of the JSON export need these, and only import needs the schema's code.

export const EXPORT_FORMAT = 'rethread-export';

/** Goes up only when an older Rethread would misread a file. New fields do not count. */
export const EXPORT_VERSION = 1;

/** Ids end up in file names, so an import takes none that could lead out of a folder on any system. */
export const PORTABLE_ID = /^(?!\.\.?$)[^/\\\x00]{1,255}$/;
