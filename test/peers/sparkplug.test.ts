import { expect, it, onTestFinished } from 'vitest';
import { startMosquitto } from '../../scripts/support/mosquitto.js';
import { range, startRig, subscribe, until } from '../gateway/delivery/rig.js';
import { bdSeqOf, command, NCMD, readAsHost } from '../gateway/delivery/sparkplug-host.js';

it.each([5, '3.1.1'])('lives a Sparkplug life on mosquitto, over MQTT %s', async (version) => {
  const broker = await startMosquitto();
  onTestFinished(broker.close);
  const host = await subscribe(broker.url, 'spBv1.0/site/#');
  const sparkplug = { group: 'site', primaryHost: 'scada' };
  const rig = await startRig({ url: broker.url, mqtt: { version }, sparkplug });
  const ofType = (wanted) => readAsHost(host.packets).filter(({ type }) => type === wanted);
  for (const value of range(1, 300)) {
    rig.scan(value);
    rig.clock.advance(1000);
  }
  await rig.drained();
  expect(host.packets).toEqual([]);

  const state = JSON.stringify({ online: true, timestamp: 1 });
  await host.client.publishAsync('spBv1.0/STATE/scada', state, { qos: 1, retain: true });
  await until(() => ofType('DDATA').length === 300);
  expect(ofType('DBIRTH')).toMatchObject([{ values: { a: 300 } }]);
  const replayed = ofType('DDATA').map(({ values }) => values.a);
  expect(replayed).toEqual(range(1, 300));

  await host.client.publishAsync(NCMD, command('Node Control/Rebirth', true));
  await until(() => ofType('DBIRTH').length === 2);

  // Taking the node's client id ends its connection, so that the broker publishes its will.
  await subscribe(broker.url, 'nothing', { clientId: 'trimtab-g-sparkplug' });
  await until(() => ofType('DBIRTH').length === 3);
  expect(ofType('NBIRTH').map(({ values }) => values.bdSeq)).toEqual(['0', '0', '1']);
  await rig.delivery.close();
  await until(() => ofType('NDEATH').length >= 2);
  expect(
    ofType('NDEATH')
      .slice(0, 2)
      .map(({ payload }) => bdSeqOf(payload)),
  ).toEqual([0, 1]);
});
