export const currency = (): string => 'EUR';
