export type Greeting = string;
export type Words = string[];
