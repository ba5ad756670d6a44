export { motto } from './motto';
export { shout } from './shout';
