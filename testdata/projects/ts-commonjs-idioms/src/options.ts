export type Filter = (text: string) => string;

export interface Options {
  filter?: Filter;
}

export const defaults: Options = {};
