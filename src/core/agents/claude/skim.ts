// Most of a transcript is tool output, copies of it, and rows of progress. These say what need not be parsed.
import { type JsonObject, object, objects } from '../../base/json.ts';
import type { Skim } from '../agent.ts';
import { blockText } from '../toolkit/parts.ts';
import { isResult, SPILLED } from './content.ts';
import { TYPED_RESULT_START, typedInResults } from './interjections.ts';

const PROGRESS_START =
  /^\{"parentUuid":"([\w-]+)","isSidechain":(true|false),(?:"\w+":"[^"]*",){0,20}?"type":"progress",/;
const PROGRESS_END =
  /^(?:,"(?:toolUseID|parentToolUseID)":"[^"]*"){2}(?:,"timestamp":"[^"]*")?,"uuid":"([\w-]+)"(?:,"\w+":"[^"]*"){0,20}\}$/;

/** A row of progress only links the tree, and its two ends say how. */
function progressRow(opening: string, wholeLine: () => string): JsonObject | undefined {
  const start = PROGRESS_START.exec(opening);
  if (!start) return undefined;
  const line = wholeLine();
  const uuid = PROGRESS_END.exec(line.slice(line.lastIndexOf('},') + 1))?.[1];
  // After a crash, the two ends may be those of different rows.
  if (!uuid || line.includes('\0') || line.includes('{"parentUuid":', 1)) return undefined;
  return { type: 'progress', uuid, parentUuid: start[1], isSidechain: start[2] === 'true' };
}

/** `toolUseResult` repeats the output, and adds whole files. */
export const transcriptSkim: Skim = {
  withoutParsing: progressRow,
  opening: /"type":"tool_result"/,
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
