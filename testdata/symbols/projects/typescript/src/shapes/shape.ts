export enum Kind {
  Circle,
  Square,
}

export interface Shape<Unit = number> {
  kind: Kind;
  size: Unit;
}

export namespace Limits {
  export const largest = 100;
}
