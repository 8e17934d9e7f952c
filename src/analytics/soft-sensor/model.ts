export interface SoftSensorModel {
  readonly constant: number;
  readonly slopes: readonly number[];
  readonly validation: { readonly rmse: number };
}
