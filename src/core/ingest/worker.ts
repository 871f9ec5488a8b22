// The entry point of a refresh thread.
import { parentPort } from 'node:worker_threads';
import { conversationStage } from './conversation.ts';
import { revisionStage } from './earlier-text.ts';
import { keepingStage } from './keeping.ts';
import type { Stage } from './stage.ts';
import { Storage } from './storage.ts';
import type { Problem } from './stores.ts';
import { drainJobs, takeJobs, type WorkerTask } from './threads.ts';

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
