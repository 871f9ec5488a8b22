// Most of a transcript is tool output, copies of it, and rows of progress. These say what need not be parsed.
// A string cannot hold a bare quotation mark, so a quoted key is found only in a row's own structure.
import { type JsonObject, object, objects } from '../../base/json.ts';
import type { Skim } from '../agent.ts';
import { blockText } from '../toolkit/parts.ts';
import type { RawLine, Span } from '../toolkit/raw-line.ts';
import { isResult, SPILLED } from './content.ts';
import { TYPED_RESULT_START, typedInResults } from './interjections.ts';

const ROW_START = /^\{"parentUuid":"([\w-]+)","isSidechain":(true|false),/;
const PROGRESS_END =
  /^(?:,"(?:toolUseID|parentToolUseID)":"[^"]*"){2}(?:,"timestamp":"[^"]*")?,"uuid":"([\w-]+)"(?:,"\w+":"[^"]*"){0,20}\}$/;

/** A row of progress only links the tree, and its two ends say how. */
function progressRow(line: RawLine): JsonObject | undefined {
  if (!line.opening.endsWith('"type":"progress","data":', line.opening.indexOf('{', 1))) return undefined;
  const { opening, ending } = line;
  const start = ROW_START.exec(opening);
  const uuid = PROGRESS_END.exec(ending.slice(ending.lastIndexOf('},') + 1))?.[1];
  // After a crash, the two ends may be those of different rows.
  if (!start || !uuid || line.indexOf('\0') >= 0 || line.indexOf('{"parentUuid":', 1) >= 0) return undefined;
  return { type: 'progress', uuid, parentUuid: start[1], isSidechain: start[2] === 'true' };
}

const DETAILS = ',"toolUseResult":{';
const AFTER_DETAILS = /\}(?:,"\w+":\w+)*,"sourceToolAssistantUUID":"([\w-]+)"/;
/** How the details of a command, a search, a read and an edit begin. Of these, only an edit's diff is used. */
const PLAIN_DETAILS = /^(?:"(?:stdout|mode|filenames|type":"text)"|((?:"type":"\w+",)?"filePath":"[^"\\]*"))/;
const LONGEST_DETAILS_START = 300;

/** `toolUseResult` repeats the output, and adds whole files. */
function unneededDetails(line: RawLine, withOutput: boolean): Span | undefined {
  const { opening, ending } = line;
  const after = AFTER_DETAILS.exec(ending);
  // A row that names the same parent at both ends has not been joined to another by a crash.
  if (!after || after[1] !== ROW_START.exec(opening)?.[1]) return undefined;
  const keyAt = line.indexOf(DETAILS);
  if (keyAt < 0) return undefined;
  const [start, end] = [keyAt + DETAILS.length, line.length - ending.length + after.index];
  const [kind, editedFile] = PLAIN_DETAILS.exec(line.peek(start, start + LONGEST_DETAILS_START)) ?? [];
  if (!kind || start > end) return undefined;
  const diffAt = withOutput && editedFile ? line.indexOf(',"structuredPatch":[', start) : -1;
  return diffAt < 0 ? [start, end] : [start + kind.length, diffAt];
}

export const transcriptSkim: Skim = {
  withoutParsing: progressRow,
  opening: /"type":"tool_result"/,
  unneeded: unneededDetails,
  unread: /[{,]"(?:stdout|stderr|originalFile|base64|file":\{"filePath":"[^"\\]*","content)":"/g,
  // A string that starts with a tag, or with an escape of one, may name the file that it was spilled to.
  output: new RegExp(
    String.raw`[{,]"(?:stdout|stderr|originalFile|base64|oldString|newString|content|text|data|output)":"(?!<p|<?\\u|${TYPED_RESULT_START})`,
    'g',
  ),
  holdsOnlyResults({ type, message, isCompactSummary, toolUseResult }) {
    const { content } = object(message);
    const isPlainResult = (block: JsonObject) =>
      isResult(block) && !blockText(block.content).startsWith(SPILLED);
    return (
      type === 'user' &&
      isCompactSummary !== true &&
      Array.isArray(content) &&
      objects(content).every(isPlainResult) &&
      typedInResults(content, toolUseResult).length === 0
    );
  },
};
