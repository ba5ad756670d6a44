export * from './book';
export * from './author';
