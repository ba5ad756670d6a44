export { name } from './about';
export { convert } from './price';
