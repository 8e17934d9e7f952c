import type { AssetDefinition } from '../asset/definition.js';
import { durationText } from '../asset/time-text.js';
import type { HistorySummary } from '../store/history.js';

/** A line for each tag whose history was stored under other settings, and so is not used. */
export function storedOtherwiseLines(asset: AssetDefinition, summary: HistorySummary): string[] {
  return summary.storedOtherwise.flatMap((stored) => {
    const input = asset.inputs.find(({ name }) => name === stored.name);
    if (!input) return [];
    const settings = [
      ...(stored.sampleMs === asset.sampleMs ? [] : [`sample: ${durationText(stored.sampleMs)}`]),
      ...(stored.from === input.from ? [] : [`from: ${stored.from}`]),
      ...(stored.aggregate === input.aggregate ? [] : [`aggregate: ${stored.aggregate}`]),
    ];
    return (
      `${input.writtenAt}: the history of ${input.name} in ${asset.name} was stored with ` +
      `${settings.join(' and ')}, so it is not used. Set that back, or import the files again.`
    );
  });
}
