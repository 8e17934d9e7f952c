// Stores the telemetry and events of every gateway on a broker, and proves that none is missing.
//
//   node central-subscriber.mjs plant.db mqtt://HOST:1883    follows the gateways
//   node central-subscriber.mjs plant.db                     audits, and exits with 1 on a gap
import Database from 'better-sqlite3';
import mqtt from 'mqtt';

const [path, url] = process.argv.slice(2);
if (!path) {
  console.error('Usage: node central-subscriber.mjs DATABASE [BROKER_URL]');
  process.exit(2);
}
const database = new Database(path, { fileMustExist: !url });
database.exec(`
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  CREATE TABLE IF NOT EXISTS messages
    (topic, epoch, seq, parts, part, payload, PRIMARY KEY (topic, epoch, seq, parts, part));
  CREATE TABLE IF NOT EXISTS dropped (topic, epoch, low, high, PRIMARY KEY (topic, epoch, low));
  CREATE TABLE IF NOT EXISTS promised (topic, epoch, seq, PRIMARY KEY (topic, epoch));`);

function follow() {
  const addMessage = database.prepare('INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?, ?)');
  const addDropped = database.prepare('REPLACE INTO dropped VALUES (?, ?, ?, ?)');
  const addPromised = database.prepare('REPLACE INTO promised VALUES (?, ?, ?)');
  const store = database.transaction((topic, text) => {
    const { epoch, seq, parts = 1, part = 1, buffer } = JSON.parse(text);
    // A repeat has the same key, whether it comes live or as backfill.
    if (seq) addMessage.run(topic.replace(/\/backfill$/, ''), epoch, seq, parts, part, text);
    const root = topic.replace(/status$/, '');
    for (const range of buffer?.droppedRanges ?? []) {
      addDropped.run(root + range.topic, range.epoch, range.from, range.to);
    }
    for (const [name, last] of Object.entries(buffer?.lastSeq ?? {})) {
      addPromised.run(root + name, buffer.epoch, last);
    }
  });

  const topics = ['status', 'sources/+/telemetry/#', '+/+/events/#', 'gateway/events/#'];
  const filters = topics.map((topic) => `trimtab/+/${topic}`);
  // In a lasting session, the broker keeps what arrives while this program is away.
  const client = mqtt.connect(url, {
    clientId: 'trimtab-central',
    clean: false,
    resubscribe: false,
  });
  client.on('error', (error) => console.error(error.message));
  client.on('connect', () =>
    client.subscribe(filters, { qos: 1 }, (error) => console.error(error?.message ?? 'Following')),
  );
  // A message is acknowledged when this returns, so only once it is on disk.
  client.on('message', (topic, payload) => {
    try {
      store(topic, payload.toString());
    } catch (error) {
      if (error instanceof Database.SqliteError) throw error;
      console.error(`${topic}: not a gateway's message`);
    }
  });
}

function audit() {
  // Runs of seq that are accounted for. The empty run after the last promised shows a lost tail.
  const runs = database.prepare(`
    SELECT topic, epoch, seq AS low, seq AS high, 'received' AS fate
      FROM messages GROUP BY topic, epoch, seq, parts HAVING count(*) = parts
    UNION ALL SELECT topic, epoch, low, high, 'dropped' FROM dropped
    UNION ALL SELECT topic, epoch, seq + 1, seq, 'dropped' FROM promised
    ORDER BY topic, epoch, low, high DESC`);
  const streams = new Map();
  for (const { topic, epoch, low, high, fate } of runs.iterate()) {
    const key = `${topic} ${epoch}`;
    if (!streams.has(key))
      streams.set(key, { topic, epoch, last: 0, received: 0, dropped: 0, missing: [] });
    const stream = streams.get(key);
    if (low > stream.last + 1) stream.missing.push([stream.last + 1, low - 1]);
    stream[fate] += Math.max(0, high - Math.max(stream.last, low - 1));
    stream.last = Math.max(stream.last, high);
  }
  for (const stream of streams.values()) {
    console.log(JSON.stringify(stream));
    if (stream.missing.length > 0) process.exitCode = 1;
  }
}

if (url) follow();
else audit();
