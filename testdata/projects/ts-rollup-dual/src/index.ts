import { add } from './add';

export const twice = (value: number) => add(value, value);
