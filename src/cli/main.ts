#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, InvalidArgumentError } from 'commander';
import { failureText } from './failure-text.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

const program = new Command('trimtab')
  .description('Reads a plant over OPC UA and Modbus, and tells operators how it has run best.')
  .version(version)
  .option('-c, --config <file>', 'the configuration', 'trimtab.yaml')
  .configureHelp({ showGlobalOptions: true });

/** A command's file is loaded only when it runs, so that the others start quickly. */
function action<Module>(
  load: () => Promise<Module>,
  pick: (module: Module) => (...parameters: never[]) => Promise<void>,
): (this: Command) => Promise<void> {
  return async function run() {
    const parameters = [...this.processedArgs, this.optsWithGlobals()];
    await pick(await load())(...(parameters as never[]));
  };
}

function positiveNumber(written: string): number {
  if (!(Number(written) > 0)) throw new InvalidArgumentError('It must be a number above zero.');
  return Number(written);
}

function withFileOptions(command: Command): Command {
  return command
    .option('--start <time>', 'the time of the first row, for a file with no time column')
    .option('--asset <name>', 'the asset whose rows these are')
    .option('--asset-column <column>', 'the column that says whose each row is')
    .option('--partial', "accept files that lack some of an asset's columns");
}

withFileOptions(program.command('demo'))
  .description('run the gateway against a simulated plant, on a faster clock')
  .argument('[plant]', 'turbine or potline', 'turbine')
  .option('--file <files...>', "serve these files' rows to the asset that -c describes")
  .option('--speed <times>', 'how much faster than real time', positiveNumber)
  .option('--minutes <count>', 'stop after this many simulated minutes', positiveNumber)
  .option('--mqtt <url>', 'publish to this broker, and not to an embedded one')
  .action(
    action(
      () => import('./demo.js'),
      (module) => module.demoCommand,
    ),
  );

program
  .command('run')
  .description('run the daemon')
  .action(
    action(
      () => import('./run.js'),
      (module) => module.runCommand,
    ),
  );

program
  .command('check')
  .description('validate the configuration')
  .option('--connect', 'also try each source and the broker')
  .action(
    action(
      () => import('./check.js'),
      (module) => module.checkCommand,
    ),
  );

withFileOptions(program.command('import'))
  .description('add files to the history of every asset that reads their columns')
  .argument('<files...>')
  .action(
    action(
      () => import('./import.js'),
      (module) => module.importCommand,
    ),
  );

program
  .command('train')
  .description('train every configured model from history, and say what was found')
  .option('--asset <name>', 'train only this asset')
  .option('--undo-reset', 'use the history from before a reset again')
  .option('--seed <number>', 'the same seed and history give the same models', positiveNumber)
  .action(
    action(
      () => import('./train.js'),
      (module) => module.trainCommand,
    ),
  );

withFileOptions(program.command('replay'))
  .description('print the messages that these files would have given, and store nothing')
  .argument('<files...>')
  .action(
    action(
      () => import('./replay.js'),
      (module) => module.replayCommand,
    ),
  );

program
  .command('export')
  .description("print an asset's history as CSV")
  .argument('<asset>')
  .option('--raw', 'as stored: before ranges and formulas, under the source names')
  .action(
    action(
      () => import('./export.js'),
      (module) => module.exportCommand,
    ),
  );

program
  .command('status')
  .description('ask the running daemon how its sources, buffer and assets are')
  .option('--json', 'print the whole status as JSON')
  .action(
    action(
      () => import('./status.js'),
      (module) => module.statusCommand,
    ),
  );

program
  .command('probe')
  .description('read around a Modbus address, and show it as each type and in each byte order')
  .argument('<url>', 'such as modbus-tcp://192.0.2.10:502')
  .argument('<address>', 'such as 400001')
  .option('--expect <value>', "the value that the device's own display shows")
  .option('--unit-id <id>')
  .option('--timeout <duration>')
  .option('--baud-rate <baud>')
  .option('--parity <none|even|odd>')
  .option('--data-bits <count>')
  .option('--stop-bits <count>')
  .action(
    action(
      () => import('./probe.js'),
      (module) => module.probe,
    ),
  );

program
  .command('trust')
  .description("show an OPC UA server's certificate, and accept it")
  .argument('[source]', 'needed where there are several')
  .option('--fingerprint <hex>', 'accept only a certificate with this fingerprint')
  .option('--yes', 'accept whatever the server shows')
  .option('--keep', 'go on trusting the certificates accepted before')
  .action(
    action(
      () => import('./trust.js'),
      (module) => module.trust,
    ),
  );

program
  .command('browse')
  .description("write an OPC UA server's variables as a tag list")
  .argument('[source]', 'needed where there are several')
  .option('--from <address>', 'list only this branch')
  .option('-o, --output <file>', 'a new file to write, and not stdout')
  .action(
    action(
      () => import('./browse.js'),
      (module) => module.browse,
    ),
  );

function fail(error: unknown): never {
  // A reader such as `head` may close the pipe once it has seen enough.
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'EPIPE') process.exit(0);
  process.stderr.write(`${failureText(error)}\n`);
  process.exit(1);
}

process.stdout.on('error', fail);
process.on('uncaughtException', (error) => {
  process.stderr.write(`${failureText(error)}\n`);
  process.exit(1);
});
await program.parseAsync().catch(fail);
