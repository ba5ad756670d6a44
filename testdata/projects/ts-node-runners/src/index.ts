export { name } from './about';
export { convert, Price } from './price';
