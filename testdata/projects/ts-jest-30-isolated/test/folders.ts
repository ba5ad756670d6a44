export const roots = ['<rootDir>/src'];
