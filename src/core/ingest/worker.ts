// The entry point of a refresh thread.
import v8 from 'node:v8';
import { parentPort } from 'node:worker_threads';
import { keepHeapSmall } from '../base/heap.ts';
import { conversationStage } from './conversation.ts';
import { revisionStage } from './earlier-text.ts';
import { keepingStage } from './keeping.ts';
import type { Stage } from './stage.ts';
import { Storage } from './storage.ts';
import type { Problem } from './stores.ts';
import { drainJobs, takeJobs, type WorkerTask } from './threads.ts';

keepHeapSmall();
// By default V8 spends a sixth of a refresh on compiling.
v8.setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');

const STAGES = { conversation: conversationStage, keeping: keepingStage, revisions: revisionStage };

async function perform({ stage: name, config, queue, kilobytesDone }: WorkerTask): Promise<Problem[]> {
  const stage: Stage<unknown> = STAGES[name];
  const storage = new Storage(config);
  return drainJobs(stage, storage, takeJobs(queue), kilobytesDone).finally(() => storage.close());
}

parentPort?.on(
  'message',
  (task: WorkerTask) => void perform(task).then((problems) => parentPort?.postMessage(problems)),
);
