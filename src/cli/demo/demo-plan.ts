import type { Config } from '../../config/load-config.js';
import type { Scenario } from '../../simulator/scenario.js';

/** A configuration, and what its sources are to be served. */
export interface Demo {
  readonly config: Config;
  readonly scenario: Scenario;
}
