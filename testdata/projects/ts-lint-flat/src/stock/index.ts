export * from './goods';
export type { Good, GoodThatIsInStock, GoodThatIsOnOrder } from './goods.base';
