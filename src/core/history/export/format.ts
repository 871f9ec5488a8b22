// Both ends of the JSON export need these, and only import needs the schema's code.

export const EXPORT_FORMAT = 'rethread-export';

/** Goes up only when an older Rethread would misread a file. New fields do not count. */
export const EXPORT_VERSION = 1;
