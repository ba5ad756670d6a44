export const currency = (): string => 'XXX';
