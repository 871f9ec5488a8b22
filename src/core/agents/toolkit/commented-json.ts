import stripJsonComments from 'strip-json-comments';
import { type JsonObject, object, parseJson } from '../../base/json.ts';
import type { StoreScan } from './store-scan.ts';

/** Settings that may have comments and trailing commas. */
export const parseCommentedJson = (text = ''): JsonObject =>
  object(parseJson(stripJsonComments(text, { trailingCommas: true })));

export const commentedJson = (scan: StoreScan, file: string): JsonObject =>
  parseCommentedJson(scan.text(file));
