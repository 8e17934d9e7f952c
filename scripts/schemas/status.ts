import { z } from 'zod';
import type { DropReason } from '../../src/store/outbox-status.js';
import { choiceOf, count, share, time } from './fields.js';

const fault = z.string().optional().describe('The cause, only while there is one.');

const dropReason = choiceOf<DropReason>({
  full: 'past `buffer.maxSize`',
  age: 'past `buffer.maxAge` or `maxEventAge`',
  disk: 'there was no room on it',
  corrupt: 'it failed its checksum',
  unkept: 'shown on the embedded broker, and never stored',
});

const bufferCounts = z.object({
  epoch: z.string(),
  produced: count.describe('Messages since the file was made: delivered + buffered + dropped.'),
  delivered: count,
  buffered: count,
  dropped: count,
  droppedBy: z.record(z.string(), count).describe('`dropped`, by reason.'),
  bytes: count,
  maxBytes: count,
  fill: share,
  ageSeconds: count.describe('How long the oldest message has waited.'),
  fault,
  setAside: z.string().optional().describe('Where a corrupt file was put.'),
});

const buffer = bufferCounts.extend({
  lastSeq: z.record(z.string(), count).describe('By topic, the last `seq` given in this epoch.'),
  droppedRanges: z
    .array(
      z.object({
        topic: z.string(),
        epoch: z.string(),
        from: count,
        to: count,
        reason: dropReason,
      }),
    )
    .describe('The latest 100 runs of `seq`, ends included, that will not be delivered.'),
});

const broker = z.object({
  url: z.string(),
  embedded: z.boolean(),
  connected: z.boolean(),
  version: z.enum(['5', '3.1.1']).optional(),
  fault,
  refused: z.array(z.object({ topic: z.string(), reason: z.string() })),
});

const source = z.object({
  healthy: z.boolean(),
  fault,
  since: time.optional().describe('When `healthy` last changed.'),
  tags: count,
  badTags: count,
  scans: count,
  missedScans: count,
  clockSkewMs: z.number().optional().describe("How far an OPC UA server's clock is ahead."),
});

const asset = z.object({
  lastFrame: time.optional(),
  models: z.record(z.string(), count).describe('By part, the version in use.'),
  waitingFor: z.string().optional().describe('What training lacks, while there is no benchmark.'),
  awaitingApproval: count.optional().describe('A version.'),
});

export const statusSchema = z.union([
  z.object({
    online: z.boolean().describe('False after a clean stop.'),
    time,
    sources: z.record(z.string(), source),
    assets: z.record(z.string(), asset),
    broker,
    buffer,
    sparkplug: z.object({ online: z.boolean(), broker, buffer }).optional(),
    history: z.object({
      bytes: count,
      pending: count,
      dropped: count,
      fault,
      setAsidePath: z.string().optional(),
    }),
    clockIsSet: z.boolean(),
    ignoredCommands: count,
  }),
  z
    .object({ online: z.boolean(), time, truncated: z.literal(true), buffer: bufferCounts })
    .describe("In place of a status that is over the broker's size limit."),
  z
    .strictObject({ online: z.literal(false) })
    .describe('The will: the broker has lost the gateway.'),
]);
