import { Kind, surface } from '@/shapes/index';
import Canvas from './view/canvas';

const size = 2;
const square: import('./shapes/shape').Shape = { kind: Kind.Square, size };
export const canvas: Canvas = new Canvas();
export const measure: typeof surface = surface;
export const covered = canvas.covered() + measure(square);
