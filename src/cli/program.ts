// Every command and option. A command's file is loaded only when it runs, so all start quickly.
import { createRequire } from 'node:module';
import { Command, InvalidArgumentError } from 'commander';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

export const program = new Command('trimtab')
  .description('Reads a plant over OPC UA and Modbus, and tells operators what to change.')
  .version(version)
  .option('-c, --config <file>', 'the configuration', 'trimtab.yaml')
  .configureHelp({ showGlobalOptions: true });

/** Is given the command's arguments, and then its options. */
type Handler = (...parameters: never[]) => Promise<void>;

function add(
  usage: string,
  description: string,
  load: () => Promise<Handler>,
  parent = program,
  isDefault = false,
): Command {
  const command = parent.command(usage, { isDefault }).description(description);
  return command.action(async () => {
    const parameters = [...command.processedArgs, command.optsWithGlobals()];
    await (await load())(...(parameters as never[]));
  });
}

function positiveNumber(written: string): number {
  if (!(Number(written) > 0)) throw new InvalidArgumentError('It must be a number above zero.');
  return Number(written);
}

const START_OPTION = [
  '--start <time>',
  'the time of the first row, for a file with no time column',
] as const;

function withFileOptions(command: Command): Command {
  return command
    .option(...START_OPTION)
    .option('--asset <name>', 'the asset whose rows these are')
    .option('--asset-column <column>', 'the column that says whose each row is')
    .option('--partial', "accept files that lack some of an asset's columns");
}

withFileOptions(
  add(
    'demo',
    'run the gateway against a simulated plant, on a faster clock',
    async () => (await import('./demo.js')).demoCommand,
  ),
)
  .argument('[plant]', 'turbine, potline, column or boiler', 'turbine')
  .option('--file <files...>', "serve these files' rows to the asset that -c describes")
  .option('--speed <times>', 'how much faster than real time', positiveNumber)
  .option('--minutes <count>', 'stop after this many simulated minutes', positiveNumber)
  .option('--port <number>', 'serve the page on this port of 127.0.0.1; 0 takes a free one')
  .option('--mqtt <url>', 'publish to this broker, and not to an embedded one');

add(
  'init <files...>',
  'write a starting configuration from history files',
  async () => (await import('./init.js')).initCommand,
)
  .option('--minimize <tag>', 'the objective: a column, or a formula over columns')
  .option('--maximize <tag>', 'the same, where more is better')
  .option('--condition <tags...>', 'the columns that set the operating condition')
  .option('--sample <duration>', 'the length of a frame')
  .option('--timezone <zone>', 'for times that carry no offset')
  .option('--date-order <order>', 'DMY, MDY or YMD')
  .option(...START_OPTION)
  .option('--force', 'replace an existing configuration');

withFileOptions(
  add(
    'import <files...>',
    'add files to the history of every asset that reads their columns',
    async () => (await import('./import.js')).importCommand,
  ),
);

add(
  'train',
  'train every configured model from history, and say what was found',
  async () => (await import('./train.js')).trainCommand,
)
  .option('--asset <name>', 'train only this asset')
  .option('--undo-reset', 'use the history from before a reset again')
  .option('--seed <number>', 'the same seed and history give the same models', positiveNumber);

withFileOptions(
  add(
    'replay <files...>',
    'print the messages that these files would have given, and store nothing',
    async () => (await import('./replay.js')).replayCommand,
  ),
);

add(
  'export <asset>',
  "print an asset's history as CSV",
  async () => (await import('./export.js')).exportCommand,
).option('--raw', 'as stored: before ranges and formulas, under the source names');

add(
  'report',
  'write one HTML file that shows what was learned, and the evidence for it',
  async () => (await import('./report.js')).reportCommand,
)
  .option('--asset <name>', 'report only this asset')
  .option('-o, --output <file>', 'the file to write', 'report.html');

const models = program
  .command('models')
  .description('list, show, approve, roll back, export and import models');
const loadModels = (): Promise<typeof import('./models.js')> => import('./models.js');
add('list [asset]', 'list the versions', async () => (await loadModels()).listModels, models, true);
add(
  'show [asset] [version]',
  'show a benchmark, and how it differs from the one in use',
  async () => (await loadModels()).showModel,
  models,
);
add(
  'approve [asset] [version]',
  'let operators have advice from a version',
  async () => (await loadModels()).approveModel,
  models,
).option('--yes', 'do not ask');
add(
  'rollback [asset] [version]',
  'stop using a version, and go back to the one before',
  async () => (await loadModels()).rollBackModel,
  models,
);
add(
  'export [asset] [version]',
  'print a version as JSON',
  async () => (await loadModels()).exportModel,
  models,
).option('-o, --output <file>', 'write it to this file');
add(
  'import <file>',
  'add an exported version',
  async () => (await loadModels()).importModel,
  models,
).option('--asset <name>', 'the asset to add it to, where its name differs here');

add(
  'ledger [asset]',
  'print what advice offered and gained, as CSV',
  async () => (await import('./ledger.js')).ledgerCommand,
);

add(
  'check',
  'validate the configuration, and forecast its use of disk',
  async () => (await import('./check.js')).checkCommand,
).option('--connect', 'also try each source and the broker');

add('run', 'run the daemon', async () => (await import('./run.js')).runCommand);

add(
  'status',
  'ask the running daemon how its sources, buffer and assets are',
  async () => (await import('./status.js')).statusCommand,
).option('--json', 'print the whole status as JSON');

add(
  'probe',
  'read around a Modbus address, and show it as each type and in each byte order',
  async () => (await import('./probe.js')).probe,
)
  .argument('<url>', 'such as modbus-tcp://192.0.2.10:502')
  .argument('<address>', 'such as 400001')
  .option('--expect <value>', "the value that the device's own display shows")
  .option('--unit-id <id>')
  .option('--timeout <duration>')
  .option('--baud-rate <baud>')
  .option('--parity <none|even|odd>')
  .option('--data-bits <count>')
  .option('--stop-bits <count>');

add(
  'trust [source]',
  "show an OPC UA server's certificate, and accept it",
  async () => (await import('./trust.js')).trust,
)
  .option('--fingerprint <hex>', 'accept only a certificate with this fingerprint')
  .option('--yes', 'accept whatever the server shows')
  .option('--keep', 'go on trusting the certificates accepted before');

add(
  'browse [source]',
  "write an OPC UA server's variables as a tag list",
  async () => (await import('./browse.js')).browse,
)
  .option('--from <address>', 'list only this branch')
  .option('-o, --output <file>', 'a new file to write, and not stdout');
