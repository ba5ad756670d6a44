export const hostname = (): string => 'tower';
