const ESCAPE_SEQUENCE =
  /\x1b(?:\[[0-?]*[ -/]*[@-~]|[()][0-9A-Z]|[\]P_^X][^\x07\x1b]{0,2000}(?:\x07|\x1b\\))/g;
// Direction overrides can make a line read as another.
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
// A terminal sends each line end of pasted text as a carriage return, and agents record it so.
const RETURNS_BETWEEN_LINES = /(?<=[^\r\n])\r+(?=[^\r\n])/g;

const withLineFeeds = (text: string): string =>
  text.includes('\r') ? text.replace(RETURNS_BETWEEN_LINES, (run) => '\n'.repeat(run.length)) : text;

/** Session text with nothing in it that a terminal would obey. Keeps line ends and tabs. */
export const plain = (text: string): string =>
  withLineFeeds(text.replace(ESCAPE_SEQUENCE, '')).replace(CONTROL, '').toWellFormed();

/** For text that the user approves: `plain` would hide whatever stands inside an escape sequence. */
export const spelledOut = (text: string): string =>
  text.replace(CONTROL, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`).toWellFormed();

/** Control characters that JSON leaves alone are escaped too, so that it is safe on a terminal. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value).replace(/[\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);

/** One line, in characters that mean nothing to Markdown or HTML. */
export const markdownText = (text: string): string =>
  plain(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>&~$]/g, '\\$&');
