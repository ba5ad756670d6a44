import { Kind, Limits, type Shape } from './shape';

/**
 * The area of a {@link Shape}.
 * @param shape What to measure.
 */
export function area(shape: Shape): number;
export function area(shape: Shape, scale: number): number;
export function area(shape: Shape, scale = 1) {
  const size = Math.min(shape.size * scale, Limits.largest);
  return shape.kind === Kind.Circle ? Math.PI * size ** 2 : size ** 2;
}
