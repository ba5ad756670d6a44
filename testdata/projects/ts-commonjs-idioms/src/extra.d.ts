import { Filter } from './options';

declare module './options' {
  interface Options {
    fallback?: Filter;
  }
}
