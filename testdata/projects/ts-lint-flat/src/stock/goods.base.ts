export type Good = string;
export type GoodThatIsInStock = Good;
export type GoodThatIsOnOrder = Good;
