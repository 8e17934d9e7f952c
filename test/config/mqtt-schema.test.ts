import { describe, expect, it } from 'vitest';
import { mqttSchema, telemetrySchema } from '../../src/config/mqtt-schema.js';

describe('the MQTT settings', () => {
  it.each([
    'http://user:hunter2@host',
    'mqtt://user:12/hunter2@host',
    'mqtt://user:12#hunter2@host',
    'mqtt://user:hunter2%@host',
    'user:hunter2@host',
  ])('refuse %s without repeating it', (url) => {
    const { error } = mqttSchema.safeParse({ url });
    expect(error.issues).toMatchObject([{ path: ['url'] }]);
    expect(error.message).not.toContain('hunter2');
  });

  it('keep the embedded broker on loopback', () => {
    expect(mqttSchema.parse(undefined).listen).toEqual({ host: '127.0.0.1', port: 1883 });
    expect(mqttSchema.parse({ listen: '[::1]:0' }).listen).toEqual({ host: '::1', port: 0 });
    for (const listen of ['0.0.0.0:1883', '192.0.2.1:1883', '127.0.0.1.example:1', 70_000]) {
      expect(mqttSchema.safeParse({ listen }).success).toBe(false);
    }
  });

  it('refuse certificates and log-ins that would go unused', () => {
    const faultyKeys = (mqtt) =>
      mqttSchema.safeParse(mqtt).error?.issues.map(({ path }) => path[0]);
    expect(faultyKeys({ url: 'mqtt://host', tls: { ca: 'ca.pem' } })).toEqual(['tls']);
    expect(faultyKeys({ url: 'mqtts://host', tls: { cert: 'me.pem' } })).toEqual(['tls']);
    expect(faultyKeys({ password: 'x' })).toEqual(['password']);
  });

  it('read telemetry as on, off or with deadbands', () => {
    expect(telemetrySchema.parse(true)).toEqual(telemetrySchema.parse(undefined));
    expect(telemetrySchema.parse(false)).toBe(false);
    expect(telemetrySchema.parse({ deadband: '2 %' }).deadband).toEqual({
      absolute: 0,
      share: 0.02,
    });
    expect(telemetrySchema.safeParse({ deadband: -1 }).success).toBe(false);
  });
});
