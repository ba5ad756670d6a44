export * from './shape';
export { area, area as surface } from './area';
