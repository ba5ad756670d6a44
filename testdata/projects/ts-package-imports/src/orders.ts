import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import type { DataValidationCxt } from 'ajv/dist/types';
import * as dayjs from 'dayjs';
import * as utc from 'dayjs/plugin/utc';
import { chunk, Dictionary } from 'lodash';

export type Context = DataValidationCxt | Dictionary<string>;

dayjs.extend(utc);
const ajv: Ajv = addFormats(new Ajv());

export const isDate = (text: string) => ajv.validate({ type: 'string', format: 'date' }, text);
export const yearOf = (time: number) => dayjs.utc(time).year();
export const pages = (orders: number[]) => chunk(orders, 2).length;
