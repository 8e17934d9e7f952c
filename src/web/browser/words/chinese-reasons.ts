// A refusal, and an estimate's reason, come as text alone. These are the ones an operator can meet.
const REASONS: readonly (readonly [RegExp, string])[] = [
  [/^no (?:active|shelved) alert has that id$/, '该预警已解除，或已被他人处理'],
  [/^that alert is already acknowledged$/, '该预警已被确认'],
  [/^(.+) is outside its band, which only.*$/, '$1 超出正常区间，该区间只能在配置中修改'],
  [/^nothing is unfamiliar now$/, '当前没有异常状态可认定'],
  [/^commands are coming too fast$/, '操作过于频繁，请稍后再试'],
  [/^the configuration is being reloaded.*$/, '正在重新加载配置，请稍后再试'],
  [/^history cannot be written just now.*$/, '暂时无法写入历史数据，请稍后再试'],
  [/^Log in first\.$/, '请先登录'],
  [/^sampled: (.+) is in the future; it is now (.+)$/, '取样时间 $1 晚于当前时间 $2'],
  [/^sampled: (.+) is over (\d+)d ago.*$/, '取样时间 $1 距今超过 $2 天，请核对日期'],
  [/^there is no result for (.+) sampled at (.+)$/, '$1 在 $2 没有化验结果'],
  [
    /^(.+) sampled at (.+) is already (.+)\. To change.*$/,
    '$1 在 $2 已有结果 $3。如需修改，请选择“更正”',
  ],
  [/^value: (.+) takes a number, such as (.+)$/, '$1 须填写数字，例如 $2'],
  [/^value: (.+) is outside (.+)'s range, (.+) to (.+)$/, '$1 超出 $2 的有效范围 $3～$4'],
  [/^value: .*$/, '请填写化验值'],
  [/^no model$/, '尚未训练模型'],
  [/^stopped$/, '设备已停运'],
  [/^bad data$/, '无法判断设备是否在运行'],
  [/^no value for (.+)$/, '$1 没有有效数据'],
  [/^warming up$/, '正在积累所需的近期数据'],
  [/^an earlier input was out of all range$/, '此前有输入值严重超出范围'],
];

/** A reason that is not known here stays in English, which is better than none. */
export function chineseReason(reason: string): string {
  const known = REASONS.find(([pattern]) => pattern.test(reason));
  return known ? reason.replace(...known) : reason;
}
