import { a } from './a';

export interface Options {
  size: number;
  load(): void;
}

export type Key = string | number;
export enum Mode { On, Off }

export function open(key: string): void;
export function open(key: Key): void {}

@sealed
export abstract class Store {
  @lazy
  private cache = new Map();
  abstract get(key: Key): unknown;
}

namespace Inner {
  export const depth = 1;
}

export default { a };
export * from './b';
