import stripJsonComments from 'strip-json-comments';
import { type JsonObject, object, parseJson } from '../../base/json.ts';
import type { StoreScan } from './store-scan.ts';

/** A settings file of an agent that allows comments in it. */
export const commentedJson = (scan: StoreScan, file: string): JsonObject =>
  object(parseJson(stripJsonComments(scan.text(file) ?? '')));
