import {
  type Blend,
  blendAt,
  type Gate,
  type Plane,
  planeAt,
} from '../../numerics/kernel-blend.js';
import { packFloats, unpackFloats } from '../../numerics/packed-floats.js';
import { flattened, unflattened } from '../../numerics/points.js';

/** Kernels model only what a plane leaves, since far from their supports they say nothing. */
export interface Predictor {
  readonly plane: Plane;
  readonly blend: Blend;
}

interface PackedPlane {
  readonly bias: number;
  readonly slopes: string;
}

export interface PackedPredictor extends Gate {
  readonly plane: PackedPlane;
  readonly members: readonly (PackedPlane & {
    readonly sharpness: string;
    readonly supports: string;
    readonly coefficients: string;
  })[];
}

export function predict({ plane, blend }: Predictor, point: Float64Array): number {
  return planeAt(plane, point) + blendAt(blend, point);
}

const pack = (values: Float64Array): string => packFloats(Float32Array.from(values));
const unpack = (packed: string): Float64Array => Float64Array.from(unpackFloats(packed));

export function packPredictor({ plane, blend }: Predictor): PackedPredictor {
  return {
    ...blend,
    plane: { bias: plane.bias, slopes: pack(plane.slopes) },
    members: blend.members.map((member) => ({
      bias: member.bias,
      slopes: pack(member.slopes),
      sharpness: pack(member.sharpness),
      supports: pack(flattened(member.supports)),
      coefficients: pack(member.coefficients),
    })),
  };
}

export function unpackPredictor({ plane, members, ...gate }: PackedPredictor): Predictor {
  const slopes = unpack(plane.slopes);
  return {
    plane: { bias: plane.bias, slopes },
    blend: {
      ...gate,
      members: members.map((member) => ({
        bias: member.bias,
        slopes: unpack(member.slopes),
        sharpness: unpack(member.sharpness),
        supports: unflattened(unpack(member.supports), slopes.length),
        coefficients: unpack(member.coefficients),
      })),
    },
  };
}
