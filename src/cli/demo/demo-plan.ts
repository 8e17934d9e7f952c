import type { Config } from '../../config/load-config.js';
import type { Scenario } from '../../simulator/scenario.js';

/** A configuration with one asset, and what its sources are to be served. */
export interface Demo {
  readonly config: Config;
  readonly scenario: Scenario;
}
