// The entry point of a refresh thread.
import { parentPort, workerData } from 'node:worker_threads';
import { Storage } from '../storage.ts';
import { conversationStage } from './conversation.ts';
import { keepingStage } from './keeping.ts';
import type { Stage } from './stage.ts';
import { drainJobs, type WorkerTask } from './threads.ts';

const task = workerData as WorkerTask;
const stage: Stage<unknown> = task.stage === 'conversation' ? conversationStage : keepingStage;
const storage = new Storage(task.config);

void drainJobs(stage, storage, task.jobs, task.counters)
  .then((problems) => parentPort?.postMessage(problems))
  .finally(() => storage.close());
