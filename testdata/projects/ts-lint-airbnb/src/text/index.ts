export { count, type Counted, type CountedWordsOfAGreeting } from './counting';
