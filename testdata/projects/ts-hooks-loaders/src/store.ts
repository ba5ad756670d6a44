import { readJson } from 'fs-extra';

export const load = (file: string): Promise<unknown> => readJson(file);
