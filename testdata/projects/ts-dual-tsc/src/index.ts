import { format } from './text/format';

export * from './text';
export default format;
