import { pathExistsSync } from 'fs-extra';
import Redis from 'ioredis';
import { hostname } from 'os';

export const connect = (): Redis => new Redis({ lazyConnect: true });
export const describeStore = (file: string) => `${hostname()} ${pathExistsSync(file)}`;
